#include "functions/aggregate/collect.h"

#include <fmt/format.h>

#include <numeric>
#include <optional>

#include "vector/gather.h"
#include "vector/hash_table.h"
#include "vector/mask.h"

namespace iskra::inline functions {
namespace {

Schema schema_of_arguments(const Node& call) {
  Schema schema;
  for (const NodePtr& argument : call.arguments) schema.push_back({"", argument->type});
  return schema;
}

Inputs gather_inputs(Arena& arena, std::span<const Vector> columns, std::span<const Index> rows) {
  auto* gathered = arena.allocate<Vector>(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) gathered[i] = gather(arena, columns[i], rows);
  return {{gathered, columns.size()}, static_cast<Index>(rows.size())};
}

class Counting final : public Collecting {
 public:
  Counting(Reduce reduce, const Node& call, QueryContext& context)
      : Collecting(std::move(reduce), {}, call, context), counts_(&context.tracker()) {}

  void add(Arena& scratch, Inputs inputs, const Index* groups, Index group_count) override {
    Collecting::add(scratch, inputs, groups, group_count);
    if (rows_->size() < next_attempt_) return;
    count_repeats();
    next_attempt_ = std::max(first_attempt, repeats * rows_->size());
  }

  Vector finish(Arena& arena, Index group_count) override {
    if (counts_.empty()) return Collecting::finish(arena, group_count);
    count_repeats();
    counts_.resize(rows_->size(), 1);
    const std::array columns = {rows_->columns().front(), flat_vector(counts_.data(), rows_->size())};
    return reduce_groups(arena, {columns, rows_->size()}, group_count);
  }

 private:
  static constexpr std::int64_t first_attempt = 1 << 17;
  /// Counting pays where a value comes this often. Otherwise it is given up early.
  static constexpr std::int64_t repeats = 8;

  void count_repeats() {
    constexpr Index batch = 4096;
    MemoryTracker* tracker = &context_.tracker();
    Schema keys = schema_of_arguments(call_);
    if (!groups_.empty()) keys.push_back({"", Kind::int32});
    HashTable table(keys, tracker);
    Buffer<Index> firsts(tracker);
    Buffer<std::int64_t> counts(tracker);
    Arena arena(tracker);
    for (Index first = 0, size = 0; first < rows_->size(); first += size, arena.reset()) {
      check_interrupt();
      size = std::min(batch, rows_->size() - first);
      const std::array columns = {slice(arena, rows_->columns().front(), first, size),
                                  flat_vector(groups_.data() + (groups_.empty() ? 0 : first), size)};
      const Index* values = table.insert(arena, std::span(columns).first(keys.size()), size);
      if (table.size() > std::ssize(counts_) + rows_->size() / repeats) return;
      for (const Index row : table.added_rows()) firsts.push_back(first + row);
      counts.resize(table.size());
      for (Index row = 0; row < size; ++row)
        counts[values[row]] += first + row < std::ssize(counts_) ? counts_[first + row] : 1;
    }
    keep_rows(firsts);
    counts_ = std::move(counts);
  }

  /// Of the first rows. The others count once.
  Buffer<std::int64_t> counts_;
  std::int64_t next_attempt_ = first_attempt;
};

}  // namespace

Collecting::Collecting(Reduce reduce, std::vector<Direction> order, const Node& call, QueryContext& context)
    : reduce_(std::move(reduce)),
      order_(std::move(order)),
      call_(call),
      context_(context),
      rows_(std::make_unique<ColumnCollection>(schema_of_arguments(call), &context.tracker())),
      groups_(&context.tracker()) {}

void Collecting::keep_rows(std::span<const Index> kept) {
  auto rows = std::make_unique<ColumnCollection>(schema_of_arguments(call_), &context_.tracker());
  rows->append(rows_->columns(), kept);
  rows_ = std::move(rows);
  if (groups_.empty()) return;
  std::ranges::transform(kept, groups_.begin(), [this](Index row) { return groups_[row]; });
  groups_.truncate(kept.size());
}

void Collecting::add(Arena& scratch, Inputs inputs, const Index* groups, Index /*group_count*/) {
  const std::span<const Index> present = rows_in(scratch, inputs[0].valid, inputs.rows);
  if (std::ssize(present) == inputs.rows) {
    rows_->append(inputs.columns, inputs.rows);
  } else {
    rows_->append(inputs.columns, present);
  }
  if (groups == nullptr) return;
  std::ranges::transform(present, groups_.extend(present.size()), [groups](Index row) { return groups[row]; });
}

Vector Collecting::reduce_groups(Arena& arena, Inputs inputs, Index group_count) {
  const Index size = inputs.rows;
  std::optional<Sorter> sorter;
  if (!order_.empty()) sorter.emplace(context_, size);
  for (std::size_t i = 0; i < order_.size(); ++i) sorter->refine(inputs[i + 1], order_[i]);

  // Each group's end moves from its start to its place, as the group's rows are placed.
  auto* offsets = arena.allocate_zeroed<Index>(group_count + std::size_t{2});
  if (group_count > 1) {
    checked_loop(0, size, [&](Index row) { ++offsets[groups_[row] + 2]; });
    std::partial_sum(offsets, offsets + group_count + 2, offsets);
    const std::span placed(arena.allocate<Index>(size), size);
    checked_loop(0, size, [&](Index i) {
      const Index row = sorter ? sorter->order()[i] : i;
      placed[offsets[groups_[row] + 1]++] = row;
    });
    inputs = gather_inputs(arena, inputs.columns, placed);
  } else {
    offsets[1] = size;
    if (sorter) inputs = gather_inputs(arena, inputs.columns, sorter->order());
  }
  return reduce_({context_, arena, call_.type, inputs, {offsets, offsets + 1, group_count}});
}

Vector Collecting::over_frames(Arena& arena, Inputs inputs, Frames frames) {
  if (const Mask present = inputs[0].valid) {
    auto* before = arena.allocate_zeroed<Index>(inputs.rows + std::size_t{1});
    for (Index row = 0; row < inputs.rows; ++row) before[row + 1] = before[row] + present[row];
    const auto narrow = [&](const Index* bounds) {
      return tabulate(arena.allocate<Index>(frames.size), frames.size, [=](Index i) { return before[bounds[i]]; });
    };
    frames = {narrow(frames.starts), narrow(frames.ends), frames.size};
    inputs = gather_inputs(arena, inputs.columns, rows_in(arena, present, inputs.rows));
  }
  return reduce_({context_, arena, call_.type, inputs, frames});
}

std::shared_ptr<Aggregate> counting(Reduce reduce) {
  return aggregate_of([reduce = std::move(reduce)](const Node& call, QueryContext& context) {
    return std::make_unique<Counting>(reduce, call, context);
  });
}

std::shared_ptr<Aggregate> collecting(Reduce reduce, std::vector<Direction> order) {
  return aggregate_of([reduce = std::move(reduce), order = std::move(order)](const Node& call, QueryContext& context) {
    return std::make_unique<Collecting>(reduce, order, call, context);
  });
}

void expect_one_key(const Node& call, std::span<const Ordering> keys) {
  if (keys.size() == 1) return;
  throw Error(keys.empty() ? "INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING"
                           : "INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS",
              fmt::format("This call of `{}` needs WITHIN GROUP (ORDER BY ...) with one key.", call.name));
}

void refuse_distinct(const Node& call, bool distinct) {
  if (!distinct) return;
  throw Error("INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED",
              fmt::format("`{}` takes no DISTINCT.", call.name));
}

NodePtr remake(const Node& call, std::vector<NodePtr> arguments, Type type, std::shared_ptr<const Aggregate> aggregate,
               std::string_view variant) {
  Node node = call;
  node.arguments = std::move(arguments);
  node.type = std::move(type);
  node.form = AggregateCall{std::move(aggregate)};
  node.name += variant;
  return finish(std::move(node));
}

}  // namespace iskra::inline functions
