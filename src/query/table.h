// Tables, in memory or in files.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/query_context.h"
#include "io/file.h"
#include "vector/batch.h"

namespace iskra::inline query {

/// A table never changes, so a running query keeps the one that it started with. INSERT makes another.
struct StoredTable {
  /// Its types may be CHAR and VARCHAR.
  Schema schema;
  /// Each has an owner.
  std::vector<Batch> chunks;
  /// Where the rows lie if they are not in memory.
  std::shared_ptr<const TableFile> file;
};

using TablePtr = std::shared_ptr<const StoredTable>;

/// Streams the columns at these positions, which ascend.
std::unique_ptr<BatchStream> scan(const TablePtr& table, std::span<const Index> columns, QueryContext& context);

/// Copies all of a stream's rows. Rows that are `loaded` from a file do not count against the budget; rows that a
/// statement makes up do, until it ends.
std::vector<Batch> collect_chunks(BatchStream& rows, bool loaded, QueryContext& context);

/// A stream that keeps its schema.
class Operator : public BatchStream {
 public:
  explicit Operator(Schema schema) : schema_(std::move(schema)) {}
  [[nodiscard]] const Schema& schema() const final { return schema_; }

 private:
  Schema schema_;
};

using Stream = std::unique_ptr<BatchStream>;

}  // namespace iskra::inline query
