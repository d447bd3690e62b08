// All threads look groups up and accumulate. New groups, and rows whose order can show in an aggregate's value, go
// through steps of the sink. Other aggregates have an accumulator for each thread, and these merge at the end.
#include "exec/operators/hash_aggregate.h"

#include <shared_mutex>

#include "expr/aggregate.h"
#include "vector/collation_keys.h"
#include "vector/gather.h"
#include "vector/hash_table.h"
#include "vector/normal_form.h"

namespace iskra::inline exec {
namespace {

/// A hash table that numbers the keys of several threads in the order of their rows.
class SharedHashTable {
 public:
  struct Result {
    const Index* groups;
    /// The rows that made groups.
    std::span<const Index> added;
  };

  SharedHashTable(const Schema& keys, MemoryTracker& tracker) : table_(keys, &tracker) {}

  Result insert(Arena& arena, std::span<const Vector> keys, Index rows, Worker& worker, std::size_t step) {
    Result result{};
    if (worker.is_alone() || !is_settled_) {
      worker.in_order(step, [&] { result = insert(arena, keys, rows, rows); });
      return result;
    }
    Index* groups = find(arena, keys, rows);
    const Mask is_new = tabulate(arena.allocate<std::uint8_t>(rows), rows, [=](Index row) { return groups[row] < 0; });
    if (!any(is_new, rows)) return {groups, {}};
    const std::span<Index> missing = rows_in(arena, is_new, rows);
    std::vector<Vector> gathered;
    for (const Vector& key : keys) gathered.push_back(gather(arena, key, missing));
    worker.in_order(step, [&] { result = insert(arena, gathered, static_cast<Index>(missing.size()), rows); });
    for (std::size_t i = 0; i < missing.size(); ++i) groups[missing[i]] = result.groups[i];
    for (std::size_t i = 0; i < result.added.size(); ++i) missing[i] = missing[result.added[i]];
    return {groups, missing.first(result.added.size())};
  }

  /// At least one more than any group that this thread has been given.
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::span<const Vector> keys() const { return table_.keys(); }

 private:
  Index* find(Arena& arena, std::span<const Vector> keys, Index rows) {
    const std::shared_lock lock(mutex_);
    return table_.find(arena, keys, rows);
  }

  Result insert(Arena& arena, std::span<const Vector> keys, Index rows, Index batch_rows) {
    const std::lock_guard lock(mutex_);
    const Index* ascending = table_.insert_ascending(arena, keys, rows);
    const Index* groups = ascending != nullptr ? ascending : table_.insert(arena, keys, rows);
    const std::span<const Index> added = table_.added_rows();
    auto* copy = arena.allocate<Index>(added.size());
    std::ranges::copy(added, copy);
    size_ = table_.size();
    // Lookups and inserts exclude each other, so threads look ahead only while few groups are new.
    is_settled_ = ascending == nullptr && std::ssize(added) <= batch_rows / 256;
    return {groups, {copy, added.size()}};
  }

  HashTable table_;
  std::shared_mutex mutex_;
  std::atomic<Index> size_ = 0;
  std::atomic<bool> is_settled_ = false;
};

/// One aggregate call, with its FILTER and DISTINCT.
class Aggregator {
 public:
  static constexpr std::size_t steps = 2;

  Aggregator(PlacedCall placed, bool has_groups, std::size_t first_step, Execution& execution)
      : placed_(std::move(placed)),
        call_(*placed_.node->as<AggregateCall>()),
        function_(*call_.plain->as<AggregateCall>()->function),
        first_step_(first_step),
        context_(execution.context),
        by_worker_(execution.scheduler.threads()) {
    in_order_.accumulator = function_.start(*call_.plain, context_);
    if (!call_.distinct && !function_.ignores_duplicates) return;
    Schema keys = schema_of(call_.plain->arguments);
    if (has_groups) keys.push_back({"", Kind::int32});
    seen_ = std::make_unique<SharedHashTable>(keys, context_.tracker());
  }

  void add(Arena& arena, const Batch& batch, const Index* groups, Index group_count, Worker& worker) {
    // The rows' groups travel as a last column.
    const std::size_t count = call_.plain->arguments.size();
    const std::span columns(arena.allocate<Vector>(count + 1), count + (groups != nullptr ? 1 : 0));
    for (std::size_t i = 0; i < count; ++i) columns[i] = batch.columns[placed_.arguments[i]];
    if (groups != nullptr) columns.back() = flat_vector(groups, batch.rows);
    Index rows = batch.rows;
    const auto keep = [&](std::span<const Index> kept) {
      if (std::ssize(kept) == rows) return;
      for (Vector& column : columns) column = gather(arena, column, kept);
      rows = static_cast<Index>(kept.size());
    };
    if (call_.filtered) keep(rows_in(arena, true_rows(arena, batch.columns[placed_.arguments.back()]), rows));
    if (seen_) {
      const std::span keys(arena.allocate<Vector>(columns.size()), columns.size());
      std::ranges::copy(columns, keys.begin());
      for (std::size_t i = 0; call_.distinct && i < count; ++i) {
        const Type& type = call_.plain->arguments[i]->type;
        columns[i] = normal_form(arena, columns[i], type);
        keys[i] = collation_keys(arena, columns[i], type);
      }
      keep(seen_->insert(arena, keys, rows, worker, first_step_).added);
    }
    if (rows == 0) return;

    const auto add_to = [&](Partial& partial) {
      if (!partial.accumulator) partial.accumulator = function_.start(*call_.plain, context_);
      partial.group_count = std::max(partial.group_count, group_count);
      partial.accumulator->add(arena, {columns.first(count), rows},
                               groups == nullptr ? nullptr : columns.back().values<Index>(), partial.group_count);
    };
    // A state for each thread pays only while it is small.
    constexpr Index few_groups = 1 << 17;
    if (function_.merges && !worker.is_alone() && group_count <= few_groups) return add_to(by_worker_[worker.index()]);
    worker.in_order(first_step_ + 1, [&] { add_to(in_order_); });
  }

  Vector finish(Arena& arena, Index group_count) try {
    seen_.reset();
    for (const Partial& partial : std::exchange(by_worker_, {})) {
      if (partial.accumulator) in_order_.accumulator->merge(*partial.accumulator);
    }
    return in_order_.accumulator->finish(arena, group_count);
  } catch (const Error& error) {
    throw error.at(placed_.node->span);
  }

 private:
  struct Partial {
    std::unique_ptr<Accumulator> accumulator;
    Index group_count = 0;
  };

  PlacedCall placed_;
  const AggregateCall& call_;
  const Aggregate& function_;
  std::size_t first_step_;
  QueryContext& context_;
  std::unique_ptr<SharedHashTable> seen_;
  Partial in_order_;
  std::vector<Partial> by_worker_;
};

class HashAggregate final : public Sink {
 public:
  HashAggregate(const Schema& keys, std::vector<PlacedCall> calls, Execution& execution)
      : key_count_(keys.size()), execution_(execution), groups_(keys, execution.context.tracker()) {
    for (PlacedCall& call : calls) {
      aggregators_.emplace_back(std::move(call), key_count_ > 0, 1 + Aggregator::steps * aggregators_.size(),
                                execution);
    }
    for (int i = 0; i < execution.scheduler.threads(); ++i) scratch_.emplace_back(&execution.context.tracker());
  }

  void add(const Batch& batch, Worker& worker) override {
    Arena& arena = scratch_[worker.index()];
    arena.reset();
    const std::span keys = std::span(batch.columns).first(key_count_);
    const Index* groups = keys.empty() ? nullptr : groups_.insert(arena, keys, batch.rows, worker, 0).groups;
    for (Aggregator& aggregator : aggregators_) aggregator.add(arena, batch, groups, group_count(), worker);
  }

  Batch finish() {
    scratch_.clear();
    Batch result{{groups_.keys().begin(), groups_.keys().end()}, group_count()};
    result.columns.resize(key_count_ + aggregators_.size());
    for (std::size_t i = 0; i < aggregators_.size(); ++i) scratch_.emplace_back(&execution_.context.tracker());
    execution_.for_each(aggregators_.size(), result.rows, [&](std::size_t i) {
      result.columns[key_count_ + i] = aggregators_[i].finish(scratch_[i], result.rows);
    });
    return result;
  }

 private:
  [[nodiscard]] Index group_count() const { return key_count_ == 0 ? 1 : groups_.size(); }

  std::size_t key_count_;
  Execution& execution_;
  SharedHashTable groups_;
  std::deque<Aggregator> aggregators_;
  /// One for each worker, and at the end one for each result.
  std::deque<Arena> scratch_;
};

}  // namespace

Batch first_distinct(const Split& input, const Schema& keys, Index wanted, QueryContext& context) {
  const auto table = std::make_shared<HashTable>(keys, &context.tracker());
  Arena arena(&context.tracker());
  for (std::optional<Batch> batch; table->size() < wanted && (batch = input()); arena.reset())
    table->insert(arena, batch->columns, batch->rows);
  return {{table->keys().begin(), table->keys().end()}, table->size(), table};
}

Batch hash_aggregate(Pipelines input, const Schema& keys, std::vector<PlacedCall> calls, Execution& execution,
                     OperatorProfile* profile) {
  const auto sink = std::make_shared<HashAggregate>(keys, std::move(calls), execution);
  drain(std::move(input), *sink, execution, profile);
  const Stopwatch stopwatch(profile);
  Batch result = sink->finish();
  result.owner = sink;
  return result;
}

}  // namespace iskra::inline exec
