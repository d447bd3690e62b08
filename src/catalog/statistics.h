#pragma once

#include <map>
#include <mutex>

#include "base/query_context.h"
#include "vector/batch.h"

namespace iskra::inline catalog {

struct StoredTable;

/// What the optimizer knows of a table's columns. Each fact is found when it is first asked for.
/// Threads may ask at once.
class TableStatistics {
 public:
  /// A table of no more rows is not worth sampling.
  static constexpr Index few_rows = 64;

  /// About how many different values a column has.
  double distinct(const StoredTable& table, Index column, QueryContext& context);
  /// The column's values in the same few rows for each column: from all over a table in memory, and from the start of
  /// one in files. There it may throw.
  const Vector& sample(const StoredTable& table, Index column, QueryContext& context);

 private:
  std::recursive_mutex mutex_;
  std::map<Index, double> distinct_;
  std::map<Index, Batch> samples_;
};

}  // namespace iskra::inline catalog
