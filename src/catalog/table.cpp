#include "catalog/table.h"

#include "vector/column_collection.h"
#include "vector/copy.h"

namespace iskra::inline catalog {

double StoredTable::estimated_rows() const {
  if (file) return file->estimated_rows();
  double rows = 0;
  for (const Batch& chunk : chunks) rows += chunk.rows;
  return rows;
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

}  // namespace iskra::inline catalog
