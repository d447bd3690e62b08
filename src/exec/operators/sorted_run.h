// Sorting on all threads. The rows are cut into ranges of their first key, and each range is sorted on its own.
#pragma once

#include <span>

#include "exec/execution.h"
#include "io/split.h"
#include "vector/sorter.h"

namespace iskra::inline exec {

struct PlacedKey {
  Index position;
  Direction direction;
};

/// The rows that come before a value, and those that tie with it where `ties` count.
Mask rows_before(Arena& arena, const Vector& keys, Cell bound, Direction direction, bool ties);

/// Some rows of a table, which keys put in order one after the other.
class SortedRun {
 public:
  /// Without `rows`, all of them. The table must have an owner.
  SortedRun(Batch table, std::optional<Buffer<Index>> rows, QueryContext& context);

  void refine(std::span<const PlacedKey> keys);
  /// The stretches in which the rows tie so far.
  [[nodiscard]] Segments ties() { return sorter_->ties(arena); }
  /// Ends the sorting.
  void finish();

  [[nodiscard]] Index size() const { return size_; }
  /// A column of the table, in the final order.
  const Vector& column(Index position);

  /// The table's first `carried` columns and then `added`, in order.
  static void add_splits(const std::shared_ptr<SortedRun>& run, std::size_t carried, Splits& splits);

  /// It lasts as long as the run.
  Arena arena;
  std::vector<Vector> added;
  /// Whatever else `added` lies in.
  std::vector<std::shared_ptr<const void>> owners;

 private:
  Batch table_;
  std::optional<Buffer<Index>> rows_;
  Index size_;
  std::unique_ptr<Sorter> sorter_;
  std::span<const Index> order_;
  std::vector<std::optional<Vector>> columns_;
};

/// Runs that, once sorted, follow one another. Rows that tie in the key lie in the same run. There is just one without
/// a key, or where threads would not pay.
std::vector<std::shared_ptr<SortedRun>> split_into_runs(const Batch& table, const PlacedKey* key, Execution& execution);

}  // namespace iskra::inline exec
