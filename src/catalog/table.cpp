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

TablePtr concatenate(const StoredTable& first, const StoredTable& second) {
  constexpr std::size_t small_bytes = std::size_t{1} << 20;
  const auto is_small = [](const Batch& chunk) { return expanded_size(chunk, small_bytes) < small_bytes; };
  StoredTable both{first.schema, first.chunks, nullptr, first.faults};
  std::vector<Batch>& chunks = both.chunks;
  for (Batch added : second.chunks) {
    // A chunk joins one of about its size, so each row is copied only a few times.
    for (; both.faults.empty() && !chunks.empty() && chunks.back().rows / 2 < added.rows && is_small(chunks.back()) &&
           is_small(added);
         chunks.pop_back()) {
      const auto store = std::make_shared<ColumnCollection>(both.schema, nullptr);
      store->append(chunks.back().columns, chunks.back().rows);
      store->append(added.columns, added.rows);
      added = {{store->columns().begin(), store->columns().end()}, store->size(), store};
    }
    chunks.push_back(std::move(added));
  }
  return std::make_shared<const StoredTable>(std::move(both));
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
