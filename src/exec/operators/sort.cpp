#include "exec/operators/sort.h"

#include "vector/column_collection.h"
#include "vector/gather.h"

namespace iskra::inline exec {
namespace {

/// Keeps the rows that may be among the first few.
class TopN final : public Sink {
 public:
  TopN(const Schema& columns, const std::vector<PlacedKey>& keys, Index wanted, Execution& execution)
      : columns_(columns),
        keys_(keys),
        wanted_(wanted),
        context_(execution.context),
        bounds_(execution.scheduler.threads()) {}

  void add(const Batch& batch, Worker& worker) override {
    // The thread's bound may be an old one, which lets more rows through but loses none.
    std::shared_ptr<const Batch>& bound = bounds_[worker.index()];
    Arena arena(&context_.tracker());
    const auto [position, direction] = keys_.front();
    const Mask contends =
        bound ? rows_before(arena, batch.columns[position], {bound->columns.data(), 0}, direction, keys_.size() > 1)
              : nullptr;
    const std::span<const Index> contenders = rows_in(arena, contends, batch.rows);
    if (contenders.empty()) return;
    worker.in_order(0, [&] {
      rows_->append(batch.columns, contenders);
      constexpr Index slack = 64;
      if (rows_->size() / 2 - slack >= wanted_) drop_beaten();
      bound = bound_;
    });
  }

  [[nodiscard]] Batch rows() const {
    return {{rows_->columns().begin(), rows_->columns().end()}, rows_->size(), rows_};
  }

 private:
  void drop_beaten() {
    Sorter sorter(context_, rows_->size());
    for (const PlacedKey& key : keys_) sorter.refine(rows_->columns()[key.position], key.direction);
    auto best = std::make_shared<ColumnCollection>(columns_, &context_.tracker());
    best->append(rows_->columns(), sorter.order().first(wanted_));
    rows_ = std::move(best);
    Arena arena;
    const Vector last = slice(arena, rows_->columns()[keys_.front().position], wanted_ - 1, 1);
    bound_ = std::make_shared<const Batch>(owned_copy({{last}, 1}));
  }

  const Schema& columns_;
  const std::vector<PlacedKey>& keys_;
  Index wanted_;
  QueryContext& context_;
  std::shared_ptr<ColumnCollection> rows_ = std::make_shared<ColumnCollection>(columns_, &context_.tracker());
  /// The first key of the last wanted row, once there are enough rows.
  std::shared_ptr<const Batch> bound_;
  std::vector<std::shared_ptr<const Batch>> bounds_;  // as each worker last saw it
};

}  // namespace

Batch top_rows(Pipelines input, const Schema& columns, const std::vector<PlacedKey>& keys, Index wanted,
               Execution& execution, OperatorProfile* profile) {
  TopN top(columns, keys, wanted, execution);
  drain(std::move(input), top, execution, profile);
  return top.rows();
}

Splits sort(const Batch& table, std::size_t carried, const std::vector<PlacedKey>& keys, Execution& execution,
            OperatorProfile* profile) {
  const auto runs = split_into_runs(table, keys.data(), execution);
  execution.for_each(runs.size(), table.rows, [&](std::size_t i) {
    const Stopwatch stopwatch(profile);
    runs[i]->refine(keys);
    runs[i]->finish();
  });
  Splits splits;
  for (const auto& run : runs) SortedRun::add_splits(run, carried, splits);
  return splits;
}

}  // namespace iskra::inline exec
