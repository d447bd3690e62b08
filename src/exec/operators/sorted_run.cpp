#include "exec/operators/sorted_run.h"

#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra::inline exec {
namespace {

/// The first row of each run but the first, by a sample of the keys.
std::vector<Index> choose_bounds(const Vector& keys, Direction direction, Index runs) {
  constexpr Index samples_per_run = 64;
  std::vector<Index> sample;
  for (Index i = 0; i < runs * samples_per_run; ++i)
    sample.push_back(static_cast<Index>(mix_hash(mix_hash(i, 0), 0) % keys.size));
  const auto order = [&](Index left, Index right) { return compare({&keys, left}, {&keys, right}, direction); };
  std::ranges::sort(sample, [&](Index left, Index right) { return order(left, right) < 0; });
  std::vector<Index> bounds;
  for (Index run = 1; run < runs; ++run) {
    const Index row = sample[std::size_t{samples_per_run} * run];
    if (order(bounds.empty() ? sample.front() : bounds.back(), row) < 0) bounds.push_back(row);
  }
  return bounds;
}

/// Writes each row's run.
void assign_runs(const Vector& keys, Direction direction, std::span<const Index> bounds, std::uint8_t* runs,
                 Execution& execution) {
  constexpr Index block_rows = 1 << 14;
  execution.scheduler.parallel_for((keys.size - 1) / block_rows + 1, [&](std::size_t block) {
    check_interrupt();
    Arena arena(&execution.context.tracker());
    const auto first = static_cast<Index>(block * block_rows);
    const Vector part = slice(arena, keys, first, std::min(block_rows, keys.size - first));
    std::uint8_t* own = runs + first;
    std::fill_n(own, part.size, bounds.size());
    for (const Index bound : bounds) {
      const Mask before = rows_before(arena, part, {&keys, bound}, direction, false);
      tabulate(own, part.size, [=](Index row) { return own[row] - before[row]; });
    }
  });
}

}  // namespace

Mask rows_before(Arena& arena, const Vector& keys, Cell bound, Direction direction, bool ties) {
  auto* before = arena.allocate<std::uint8_t>(keys.size);
  if (!is_flat(keys.storage) || bound.is_null()) {
    for (Index row = 0; row < keys.size; ++row) before[row] = compare({&keys, row}, bound, direction) < (ties ? 1 : 0);
    return before;
  }
  with_flat_type(keys.storage, [&]<class T>(T) {
    // Not to be after the bound is the opposite of the bound's being before.
    const auto compute = [&](auto test) {
      tabulate(before, keys.size, [=, values = keys.values<T>()](Index row) { return test(values[row]) != ties; });
    };
    if (const T limit = bound.as<T>(); direction.descending == ties) {
      compute([limit](T value) { return less_value(value, limit); });
    } else {
      compute([limit](T value) { return less_value(limit, value); });
    }
  });
  if (keys.valid == nullptr) return before;
  return direction.nulls_first ? either(arena, before, without(arena, nullptr, keys.valid, keys.size), keys.size)
                               : both(arena, before, keys.valid, keys.size);
}

SortedRun::SortedRun(Batch table, std::optional<Buffer<Index>> rows, QueryContext& context)
    : arena(&context.tracker()),
      table_(std::move(table)),
      rows_(std::move(rows)),
      size_(rows_ ? static_cast<Index>(rows_->size()) : table_.rows),
      sorter_(std::make_unique<Sorter>(context, size_)),
      columns_(table_.columns.size()) {}

void SortedRun::refine(std::span<const PlacedKey> keys) {
  for (const auto& [position, direction] : keys) {
    Arena scratch(arena.tracker());
    const Vector& key = table_.columns[position];
    sorter_->refine(rows_ ? gather(scratch, key, *rows_) : key, direction);
  }
}

void SortedRun::finish() {
  const std::span<const Index> places = sorter_->order();
  auto* order = arena.allocate<Index>(size_);
  checked_loop(0, size_, [&](Index i) { order[i] = rows_ ? (*rows_)[places[i]] : places[i]; });
  order_ = {order, places.size()};
  sorter_.reset();
  rows_.reset();
}

const Vector& SortedRun::column(Index position) {
  check_interrupt();
  if (!columns_[position]) columns_[position] = gather(arena, table_.columns[position], order_);
  return *columns_[position];
}

void SortedRun::add_splits(const std::shared_ptr<SortedRun>& run, std::size_t carried, Splits& splits) {
  static constexpr Index split_rows = 1 << 13;
  struct Owner {
    explicit Owner(std::shared_ptr<SortedRun> source) : run(std::move(source)), arena(run->arena.tracker()) {}

    std::shared_ptr<SortedRun> run;
    Arena arena;
  };
  for (Index first = 0; first < run->size_; first += std::min(split_rows, run->size_ - first)) {
    splits.emplace_back([unread = run, carried, first]() mutable -> std::optional<Batch> {
      if (!unread) return std::nullopt;
      const auto owner = std::make_shared<Owner>(std::move(unread));
      const SortedRun& source = *owner->run;
      Batch batch{.rows = std::min(split_rows, source.size_ - first), .owner = owner};
      for (std::size_t i = 0; i < carried; ++i) {
        const std::optional<Vector>& sorted = source.columns_[i];
        batch.columns.push_back(
            sorted ? slice(owner->arena, *sorted, first, batch.rows)
                   : gather(owner->arena, source.table_.columns[i], source.order_.subspan(first, batch.rows)));
      }
      for (const Vector& column : source.added) batch.columns.push_back(slice(owner->arena, column, first, batch.rows));
      return batch;
    });
  }
}

std::vector<std::shared_ptr<SortedRun>> split_into_runs(const Batch& table, const PlacedKey* key,
                                                        Execution& execution) {
  constexpr int most_runs = 32;
  if (table.rows == 0) return {};
  if (key == nullptr || !execution.is_worth_threads(table.rows)) {
    return {std::make_shared<SortedRun>(table, std::nullopt, execution.context)};
  }
  const Vector& keys = table.columns[key->position];
  const std::vector<Index> bounds =
      choose_bounds(keys, key->direction, std::min(2 * execution.scheduler.threads(), most_runs));
  Buffer<std::uint8_t> run_of(&execution.context.tracker());
  assign_runs(keys, key->direction, bounds, run_of.extend(table.rows), execution);
  std::vector<std::shared_ptr<SortedRun>> runs(bounds.size() + 1);
  execution.scheduler.parallel_for(runs.size(), [&](std::size_t run) {
    Arena arena(&execution.context.tracker());
    const Mask is_own = tabulate(arena.allocate<std::uint8_t>(table.rows), table.rows,
                                 [run, all = run_of.data()](Index row) { return all[row] == run; });
    const std::span<const Index> own = rows_in(arena, is_own, table.rows);
    Buffer<Index> rows(&execution.context.tracker());
    std::ranges::copy(own, rows.extend(own.size()));
    runs[run] = std::make_shared<SortedRun>(table, std::move(rows), execution.context);
  });
  return runs;
}

}  // namespace iskra::inline exec
