// Tables, in memory or in files.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/query_context.h"
#include "catalog/statistics.h"
#include "io/file.h"
#include "vector/batch.h"

namespace iskra::inline catalog {

/// A table never changes, so a running query keeps the one that it started with. INSERT makes another.
struct StoredTable {
  /// Its types may be CHAR and VARCHAR.
  Schema schema;
  /// Each has an owner.
  std::vector<Batch> chunks;
  /// Where the rows lie if they are not in memory.
  std::shared_ptr<const TableFile> file;
  /// Empty, or for each column why it cannot be read, if so. A scan of any other works.
  std::vector<std::optional<Error>> faults;
  std::unique_ptr<TableStatistics> statistics = std::make_unique<TableStatistics>();

  /// It is exact for a table in memory.
  [[nodiscard]] double estimated_rows() const;
};

using TablePtr = std::shared_ptr<const StoredTable>;

/// The rows of two tables in memory, one after the other. It joins small chunks, so that many INSERTs leave few.
TablePtr concatenate(const StoredTable& first, const StoredTable& second);

/// Copies all of a stream's rows. Rows that are `loaded` from a file do not count against the budget; rows that a
/// statement makes up do, until it ends.
std::vector<Batch> collect_chunks(BatchStream& rows, bool loaded, QueryContext& context);

}  // namespace iskra::inline catalog
