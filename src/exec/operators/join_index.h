#pragma once

#include <optional>
#include <span>

#include "exec/execution.h"
#include "exec/key_filter.h"
#include "vector/hash_table.h"

namespace iskra::inline exec {

/// Finds the rows of a join's right input that may match a left row. Rows with equal keys form a group, and the groups
/// lie side by side in one list of rows. Without keys, all rows form one group.
class JoinIndex {
 public:
  /// The stretch of the list that each left row may match.
  struct Candidates {
    Index* starts;
    Index* ends;
  };

  ///  `matches_null` says for each whether NULL equals NULL.
  JoinIndex(const Schema& types, std::span<const Vector> keys, std::vector<bool> matches_null, Index rows,
            Execution& execution);

  /// Sorts each group, so that `narrow` can find the rows with `point <= upper` and `reach >= lower`, and few others.
  /// Either column may be absent. They are the same for points between two bounds, and the two ends for intervals.
  void sort_groups(std::optional<Vector> point, std::optional<Vector> reach, QueryContext& context);

  /// Whether no group has more than one row.
  [[nodiscard]] bool is_unique() const { return offsets_.empty(); }
  [[nodiscard]] Index group_count() const { return group_count_; }
  /// The row at a place in the list.
  [[nodiscard]] const Index* rows() const { return rows_.data(); }
  /// The place of a group's first row.
  [[nodiscard]] Index start_of(Index group) const { return is_unique() ? group : offsets_[group]; }

  /// Each row's group, or a negative number. Threads may do this at once.
  Index* find(Arena& arena, std::span<const Vector> keys, Index rows) const;
  [[nodiscard]] Candidates candidates(Arena& arena, const Index* groups, Index rows) const;
  void narrow(Candidates candidates, const Vector* lower, const Vector* upper, Index rows) const;

 private:
  void find_in_bitmap(const Vector& keys, Index* groups) const;
  void number_by_bitmap(const Vector& keys, Index* groups, Execution& execution);
  void number_by_hashing(const Schema& types, std::span<const Vector> keys, Index* groups, Execution& execution);
  void list_rows(std::span<const Index> groups);

  std::vector<bool> matches_null_;
  /// One key of integers that lie close together needs no hashing: its group is its rank in a bitmap.
  std::optional<KeyBitmap> bitmap_;
  Buffer<Index> ranks_;  // the set bits before each word
  Index null_group_ = HashTable::absent;
  std::optional<HashTable> table_;

  Index group_count_ = 0;
  Buffer<Index> offsets_;
  Buffer<Index> rows_;
  Vector point_;
  Vector reach_;
  /// For each place, the row with the greatest reach in its group so far.
  Buffer<Index> furthest_;
};

}  // namespace iskra::inline exec
