#include "exec/operators/collect.h"

#include "vector/column_collection.h"

namespace iskra::inline exec {
namespace {

/// Each column is a step, so threads copy different columns at once.
class Collect final : public Sink {
 public:
  Collect(const Schema& columns, MemoryTracker& tracker) {
    for (const Field& column : columns) columns_.emplace_back(Schema{column}, &tracker);
  }

  void add(const Batch& batch, Worker& worker) override {
    rows_ += batch.rows;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      worker.in_order(i, [&] { columns_[i].append({&batch.columns[i], 1}, batch.rows); });
    }
  }

  [[nodiscard]] Batch rows() const {
    Batch batch{.rows = checked_count(rows_)};
    for (const ColumnCollection& column : columns_) batch.columns.push_back(column.columns().front());
    return batch;
  }

 private:
  std::deque<ColumnCollection> columns_;
  std::atomic<std::int64_t> rows_ = 0;
};

}  // namespace

Batch collect(Pipelines input, const Schema& columns, Execution& execution, OperatorProfile* profile) {
  const auto sink = std::make_shared<Collect>(columns, execution.context.tracker());
  drain(std::move(input), *sink, execution, profile);
  Batch batch = sink->rows();
  batch.owner = sink;
  return batch;
}

}  // namespace iskra::inline exec
