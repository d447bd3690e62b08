// Sorts rows by any number of keys.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/query_context.h"
#include "vector/segments.h"

namespace iskra::inline vector {

struct Direction {
  bool descending = false;
  bool nulls_first = true;

  bool operator==(const Direction&) const = default;
};

/// Negative where `left` comes first, zero for a tie.
int compare(Cell left, Cell right, Direction direction);

/// A stable order of rows, which each further key refines. Values that are not nested sort by radix.
class Sorter {
 public:
  Sorter(QueryContext& context, Index rows);

  /// Orders the rows that tie so far. The key is not constant.
  void refine(const Vector& key, Direction direction = {});

  [[nodiscard]] std::span<const Index> order() const { return order_; }
  /// The stretches of the order in which the rows tie.
  [[nodiscard]] Segments ties(Arena& arena) const;

 private:
  /// A row, and a word of its key that compares as the key does.
  struct [[gnu::packed]] Entry {
    std::uint64_t code;
    Index row;
  };
  /// Positions whose keys have the same first `level` words.
  struct Stretch {
    Index begin;
    Index end;
    std::size_t level;
  };

  bool refine_by_ranks(const Vector& key, Direction direction);
  void refine_ties(const Vector& key, Direction direction);
  Stretch move_nulls(const Vector& key, bool first, Stretch stretch);
  void sort_nested(const Vector& key, Direction direction, Stretch stretch);
  template <class T>
  void sort_flat(const T* values, bool descending, Stretch stretch);
  void sort_entries(Entry* entries, Entry* spare, Index size, bool into_spare);

  QueryContext& context_;
  Buffer<Index> order_;
  Buffer<std::uint8_t> differs_;  // 1 where a position does not tie with the one before, and after the last
  Buffer<Entry> entries_;
  Buffer<Stretch> unsorted_;
};

}  // namespace iskra::inline vector
