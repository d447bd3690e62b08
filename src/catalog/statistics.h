#pragma once

#include <map>
#include <mutex>

#include "vector/batch.h"

namespace iskra::inline catalog {

struct StoredTable;

/// What the optimizer knows of the columns of a table in memory. Each fact is found when it is first asked for.
/// Threads may ask at once.
class TableStatistics {
 public:
  /// A table of no more rows is not worth sampling.
  static constexpr Index few_rows = 64;

  /// About how many different values a column has.
  double distinct(const StoredTable& table, Index column);
  /// The column's values in some rows from all over the table, which are the same for each column.
  const Vector& sample(const StoredTable& table, Index column);

 private:
  std::mutex mutex_;
  std::map<Index, double> distinct_;
  std::map<Index, Batch> samples_;
};

}  // namespace iskra::inline catalog
