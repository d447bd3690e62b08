// GROUP BY and DISTINCT. Threads compute the keys and arguments and look the groups up; one thread adds the rows up in
// their order, so that no result depends on the threads or the batches.
#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "query/operators.h"
#include "vector/gather.h"
#include "vector/hash_table.h"
#include "vector/mask.h"

namespace iskra::inline query {

class SharedGroups {
 public:
  SharedGroups(const Schema& keys, QueryContext& context) : table_(keys, &context.tracker()) {}

  Vector find(Call& call) {
    if (!is_settled_.load(std::memory_order_relaxed)) {
      static constexpr Index absent = HashTable::absent;
      Vector unknown = flat_vector(&absent, call.size());
      unknown.constant = true;
      return unknown;
    }
    const std::shared_lock lock(mutex_);
    return flat_vector(table_.find(call.arena(), call.arguments(), call.size()), call.size());
  }

  /// Each row's group. `known`, if given, is what `find` said.
  const Index* insert(Arena& arena, std::span<const Vector> keys, Index rows, const Index* known) {
    if (known == nullptr) return table_.insert(arena, keys, rows);
    const Mask is_new = tabulate(arena.allocate<std::uint8_t>(rows), rows, [=](Index row) { return known[row] < 0; });
    if (!any(is_new, rows)) return known;
    const std::lock_guard lock(mutex_);
    const Index* groups =
        all(is_new, rows) ? table_.insert(arena, keys, rows) : insert_some(arena, keys, known, is_new);
    // Lookups and inserts exclude each other, so threads look ahead only while few groups are new.
    is_settled_.store(std::ssize(table_.added_rows()) <= rows / 256, std::memory_order_relaxed);
    return groups;
  }

  [[nodiscard]] const HashTable& table() const { return table_; }

 private:
  const Index* insert_some(Arena& arena, std::span<const Vector> keys, const Index* known, Mask chosen) {
    const Index rows = keys.front().size;
    const std::span<const Index> some = rows_in(arena, chosen, rows);
    std::vector<Vector> gathered;
    for (const Vector& key : keys) gathered.push_back(gather(arena, key, some));
    const Index* found = table_.insert(arena, gathered, static_cast<Index>(some.size()));
    auto* groups = arena.allocate<Index>(rows);
    std::copy_n(known, rows, groups);
    for (std::size_t i = 0; i < some.size(); ++i) groups[some[i]] = found[i];
    return groups;
  }

  HashTable table_;
  std::shared_mutex mutex_;
  std::atomic<bool> is_settled_ = false;
};

namespace {

/// One aggregate call, with its FILTER and DISTINCT.
class Aggregator {
 public:
  Aggregator(PlacedCall placed, bool has_groups, QueryContext& context)
      : placed_(std::move(placed)), call_(*placed_.node->as<AggregateCall>()) {
    const auto& function = (*call_.plain->as<AggregateCall>()->function);
    accumulator_ = function.start(*call_.plain, context);
    if (!call_.distinct && !function.ignores_duplicates) return;
    Schema keys;
    for (const NodePtr& argument : call_.plain->arguments) keys.push_back({"", argument->type});
    if (has_groups) keys.push_back({"", Kind::int32});
    seen_ = std::make_unique<HashTable>(keys, &context.tracker());
  }

  void add(Arena& arena, const Batch& batch, const Index* groups, Index group_count) {
    // The rows' groups travel as a last column.
    columns_.clear();
    for (const Index position : placed_.arguments) columns_.push_back(batch.columns[position]);
    const Mask chosen = call_.filtered ? true_rows(arena, columns_.back()) : nullptr;
    const std::size_t count = call_.plain->arguments.size();
    columns_.resize(count);
    if (groups != nullptr) columns_.push_back(flat_vector(groups, batch.rows));
    Index rows = chosen == nullptr ? batch.rows : keep(arena, rows_in(arena, chosen, batch.rows));
    if (seen_) {
      for (std::size_t i = 0; call_.distinct && i < count; ++i) {
        columns_[i] = normal_form(arena, columns_[i], call_.plain->arguments[i]->type);
      }
      seen_->insert(arena, columns_, rows);
      rows = keep(arena, seen_->added_rows());
    }
    if (rows == 0) return;
    accumulator_->add(arena, {std::span(columns_).first(count), rows},
                      groups == nullptr ? nullptr : columns_.back().values<Index>(), group_count);
  }

  Vector finish(Arena& arena, Index group_count) try {
    seen_.reset();
    return accumulator_->finish(arena, group_count);
  } catch (const Error& error) {
    throw error.at(placed_.node->span);
  }

 private:
  Index keep(Arena& arena, std::span<const Index> rows) {
    for (Vector& column : columns_) column = gather(arena, column, rows);
    return static_cast<Index>(rows.size());
  }

  PlacedCall placed_;
  const AggregateCall& call_;
  std::unique_ptr<Accumulator> accumulator_;
  std::unique_ptr<HashTable> seen_;
  std::vector<Vector> columns_;
};

class Grouped final : public Operator {
 public:
  Grouped(Stream input, Grouping grouping, QueryContext& context)
      : Operator(schema_with(*input, grouping.key_count, grouping.calls)),
        input_(std::move(input)),
        grouping_(std::move(grouping)),
        arena_(&context.tracker()) {
    for (const PlacedCall& call : grouping_.calls) aggregators_.emplace_back(call, grouping_.key_count > 0, context);
  }

  std::optional<Batch> next() override {
    if (!input_) return std::nullopt;
    while (const std::optional<Batch> batch = input_->next()) add(*batch);
    input_.reset();
    arena_.reset();
    const std::span<const Vector> keys = grouping_.groups->table().keys();
    Batch result{{keys.begin(), keys.end()}, group_count()};
    for (Aggregator& aggregator : aggregators_) result.columns.push_back(aggregator.finish(arena_, result.rows));
    return result;
  }

 private:
  [[nodiscard]] Index group_count() const { return grouping_.key_count == 0 ? 1 : grouping_.groups->table().size(); }

  void add(const Batch& batch) {
    arena_.reset();
    const std::span keys = std::span(batch.columns).first(grouping_.key_count);
    const Index* known = grouping_.known ? batch.columns[*grouping_.known].values<Index>() : nullptr;
    const Index* groups = keys.empty() ? nullptr : grouping_.groups->insert(arena_, keys, batch.rows, known);
    for (Aggregator& aggregator : aggregators_) aggregator.add(arena_, batch, groups, group_count());
  }

  Stream input_;
  Grouping grouping_;
  Arena arena_;
  std::vector<Aggregator> aggregators_;
};

}  // namespace

std::shared_ptr<SharedGroups> make_groups(const Schema& keys, QueryContext& context) {
  return std::make_shared<SharedGroups>(keys, context);
}

NodePtr known_group(const std::shared_ptr<SharedGroups>& groups, std::vector<NodePtr> keys) {
  return make_call("known group", Kind::int32, std::move(keys), [groups](Call& call) { return groups->find(call); },
                   {.accepts_null = Traits::every_argument});
}

Stream grouped(Stream input, Grouping grouping, const Execution& execution) {
  return std::make_unique<Grouped>(std::move(input), std::move(grouping), execution.context);
}

}  // namespace iskra::inline query
