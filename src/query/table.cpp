#include "query/table.h"

#include "io/file.h"
#include "vector/column_collection.h"
#include "vector/copy.h"

namespace iskra::inline query {
namespace {

class ChunkScan final : public Operator {
 public:
  ChunkScan(Schema schema, TablePtr table, std::span<const Index> columns)
      : Operator(std::move(schema)), table_(std::move(table)), columns_(columns.begin(), columns.end()) {}

  std::optional<Batch> next() override {
    if (next_chunk_ == table_->chunks.size()) return std::nullopt;
    const Batch& chunk = table_->chunks[next_chunk_++];
    Batch batch{.rows = chunk.rows, .owner = chunk.owner};
    for (const Index column : columns_) batch.columns.push_back(chunk.columns[column]);
    return batch;
  }

 private:
  TablePtr table_;
  std::vector<Index> columns_;
  std::size_t next_chunk_ = 0;
};

}  // namespace

std::unique_ptr<BatchStream> scan(const TablePtr& table, std::span<const Index> columns, QueryContext& context) {
  if (table->file) return table->file->read(columns, context);
  Schema schema;
  for (const Index column : columns) schema.push_back(table->schema[column]);
  return std::make_unique<ChunkScan>(std::move(schema), table, columns);
}

std::vector<Batch> collect_chunks(BatchStream& rows, bool loaded, QueryContext& context) {
  // Long runs of one column let the processor read ahead of a scan.
  constexpr std::size_t chunk_bytes = std::size_t{64} << 20;
  constexpr Index chunk_rows = 1 << 20;
  std::vector<Batch> chunks;
  std::shared_ptr<ColumnCollection> store;
  std::size_t stored = 0;
  std::size_t made = 0;
  while (const std::optional<Batch> batch = rows.next()) {
    const std::size_t bytes = expanded_size(*batch, context.tracker().limit());
    made += loaded ? 0 : bytes;
    context.tracker().require(std::max(made, bytes));
    if (!store || stored + bytes > chunk_bytes || store->size() >= chunk_rows) {
      store = std::make_shared<ColumnCollection>(rows.schema(), nullptr);
      stored = 0;
      chunks.emplace_back();
    }
    store->append(batch->columns, batch->rows);
    stored += bytes;
    chunks.back() = {{store->columns().begin(), store->columns().end()}, store->size(), store};
  }
  return chunks;
}

}  // namespace iskra::inline query
