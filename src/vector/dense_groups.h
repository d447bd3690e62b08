// A shortcut past the hash table where the keys are integers whose values lie close together.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "vector/vector.h"

namespace iskra::inline vector {

/// An array of groups with a dimension for each key.
class DenseGroups {
 public:
  explicit DenseGroups(MemoryTracker* tracker) : tracker_(tracker), group_at_(tracker) {}

  [[nodiscard]] bool is_in_use() const { return !group_at_.empty(); }

  /// Widens the array for more keys, beside the `known` ones of the groups. False, and out of use, where it would be
  /// too empty. It comes into use at most once, so that no order of keys makes it start over and over.
  bool cover(Arena& arena, std::span<const Vector> known, std::span<const Vector> keys, std::int64_t rows_seen);

  /// Writes each row's group, or -1. Gives whether all have one.
  bool find(std::span<const Vector> keys, Index* groups) const;
  /// The same for covered keys, whose missing groups are made from the number `next` on. Lists the rows that made them.
  void add(std::span<const Vector> keys, Index next, Index* groups, Buffer<Index>& added_rows);

 private:
  /// It has a place for each of `size` values from `first` on, then one for all other values, and one for NULL.
  struct Dimension {
    void include(const Vector& key);
    [[nodiscard]] bool covers_all_seen() const {
      return least > greatest || (least >= first && greatest < Int128{first} + size);
    }

    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::min();
    std::int64_t first = 0;
    Index size = 0;
  };

  void locate(std::span<const Vector> keys, Index* places) const;
  void lay_out(Arena& arena, std::span<const Vector> known);

  MemoryTracker* tracker_;
  Buffer<Index> group_at_;
  std::vector<Dimension> dimensions_;
  bool has_given_up_ = false;
};

}  // namespace iskra::inline vector
