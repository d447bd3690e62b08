// From a plan to its operators.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/simd.h"
#include "query/operators.h"
#include "vector/gather.h"

namespace iskra::inline query {
namespace {

Schema schema_of(const Columns& columns) {
  Schema schema;
  for (const NodePtr& column : columns) schema.push_back({column->name, column->type});
  return schema;
}

class Numbers final : public Operator {
 public:
  Numbers(Range range, const Columns& columns) : Operator(schema_of(columns)), range_(range) {}

  std::optional<Batch> next() override {
    constexpr std::uint64_t most_rows = 8192;
    if (range_.count == 0) return std::nullopt;
    const auto rows = static_cast<Index>(std::min(range_.count, most_rows));
    range_.count -= rows;
    if (schema().empty()) return Batch{.rows = rows};
    const auto numbers = std::make_shared_for_overwrite<std::int64_t[]>(rows);
    // The number after the last may not fit, so they are counted without a sign.
    const auto at = [start = static_cast<std::uint64_t>(range_.start), step = static_cast<std::uint64_t>(range_.step)](
                        Index row) { return static_cast<std::int64_t>(start + step * row); };
    range_.start = at(rows);
    return Batch{{flat_vector(tabulate(numbers.get(), rows, at), rows)}, rows, numbers};
  }

 private:
  Range range_;
};

class Concatenation final : public Operator {
 public:
  Concatenation(std::vector<Stream> inputs, Schema schema) : Operator(std::move(schema)), inputs_(std::move(inputs)) {}

  std::optional<Batch> next() override {
    for (; current_ < inputs_.size(); inputs_[current_++].reset()) {
      if (std::optional<Batch> batch = inputs_[current_]->next()) return batch;
    }
    return std::nullopt;
  }

 private:
  std::vector<Stream> inputs_;
  std::size_t current_ = 0;
};

class Limited final : public Operator {
 public:
  Limited(Stream input, Limit limit) : Operator(input->schema()), input_(std::move(input)), limit_(limit) {}

  std::optional<Batch> next() override {
    while (limit_.count != 0) {
      std::optional<Batch> batch = input_->next();
      if (!batch) break;
      const Index skipped = std::min(limit_.offset, batch->rows);
      limit_.offset -= skipped;
      batch->rows = std::min(batch->rows - skipped, limit_.count.value_or(batch->rows));
      if (batch->rows == 0) continue;
      if (limit_.count) *limit_.count -= batch->rows;
      arena_.reset();
      for (Vector& column : batch->columns) column = slice(arena_, column, skipped, batch->rows);
      return batch;
    }
    return std::nullopt;
  }

 private:
  Stream input_;
  Limit limit_;
  Arena arena_;
};

/// The columns of a stream or a frame, in their order.
class Layout {
 public:
  explicit Layout(const Columns& columns = {}) {
    for (const NodePtr& column : columns) append(column);
  }

  void append(const NodePtr& column) {
    positions_.emplace(id_of(column), static_cast<Index>(columns_.size()));
    columns_.push_back(column);
  }
  /// A column's position, which is the last if it had none.
  Index place(const NodePtr& column) {
    if (!positions_.contains(id_of(column))) append(column);
    return position(column);
  }
  std::vector<PlacedKey> place(std::span<const SortKey> keys) {
    std::vector<PlacedKey> placed;
    for (const SortKey& key : keys) placed.push_back({place(key.column), key.direction});
    return placed;
  }
  std::vector<PlacedCall> place(std::span<const Compute> calls) {
    std::vector<PlacedCall> placed;
    for (const Compute& call : calls) {
      placed.push_back({call.value});
      for (const NodePtr& argument : call.value->arguments) placed.back().arguments.push_back(place(argument));
    }
    return placed;
  }

  [[nodiscard]] Index position(const NodePtr& column) const { return positions_.at(id_of(column)); }
  [[nodiscard]] const Columns& columns() const { return columns_; }

 private:
  Columns columns_;
  std::unordered_map<Index, Index> positions_;
};

/// Collects the steps that take a row at a time into a pipeline, which each other step ends.
class Assembler {
 public:
  Assembler(const Execution& execution, int& depth) : execution_(execution), depth_(depth) {}

  Stream assemble(const Plan& plan) {
    open(plan);
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
      const Step& step = plan.steps[i];
      std::visit([&](const auto& form) { add(form, step.carried); }, step.form);
      const bool is_followed = i + 1 < plan.steps.size() && plan.steps[i + 1].as<Filter>() != nullptr;
      if (step.as<Filter>() != nullptr && !is_followed) keep(step.carried);
    }
    return close(plan.output);
  }

 private:
  void open(const Plan& plan) {
    Columns columns = plan.input;
    std::erase(columns, nullptr);
    if (const auto* range = std::get_if<Range>(&plan.source)) {
      start(std::make_unique<Numbers>(*range, columns), columns, true);
    } else if (const auto* table = std::get_if<TablePtr>(&plan.source)) {
      std::vector<Index> positions;
      for (std::size_t i = 0; i < plan.input.size(); ++i) {
        if (plan.input[i]) positions.push_back(static_cast<Index>(i));
      }
      start(scan(*table, positions, execution_.context), columns, true);
    } else {
      std::vector<Stream> inputs;
      const int outer_depth = depth_;
      int deepest = 0;
      for (const Plan& branch : std::get<std::vector<Plan>>(plan.source)) {
        inputs.push_back(Assembler(execution_, depth_).assemble(branch));
        deepest = std::max(deepest, std::exchange(depth_, outer_depth));
      }
      depth_ = deepest;
      start(std::make_unique<Concatenation>(std::move(inputs), schema_of(columns)), columns, false);
    }
  }

  void start(Stream input, const Columns& columns, bool is_scan) {
    // Each operator calls the one before it, so they nest on the stack.
    if (const int limit = execution_.context.options().limits.nesting; ++depth_ > 2 * limit + 2) {
      throw Error("LIMIT_EXCEEDED.NESTING",
                  fmt::format("The query has more than {} levels of operators (Limits::nesting).", 2 * limit + 2));
    }
    input_ = std::move(input);
    is_scan_ = is_scan;
    frame_ = Layout(columns);
    stages_.assign(1, {});
  }

  [[nodiscard]] bool has_work() const { return stages_.size() > 1 || !stages_.front().instructions.empty(); }

  Stream close(const Columns& columns) {
    Execution execution = execution_;
    if (!is_scan_ || !has_work()) execution.threads = 1;
    keep(columns);
    return pipeline(std::move(input_), std::move(stages_), schema_of(columns), execution);
  }

  [[nodiscard]] Program compile(const NodePtr& expression) const {
    const auto placed = [this](const NodePtr& column) {
      return make_variable(row_scope, frame_.position(column), {column->name, column->type});
    };
    return Program(replace_columns(expression, placed), execution_.hoists);
  }

  void keep(const Columns& columns) {
    Stage::Keep keep;
    for (const NodePtr& column : columns) keep.columns.push_back(frame_.position(column));
    stages_.back().instructions.emplace_back(std::move(keep));
    frame_ = Layout(columns);
  }

  void add(const Compute& step, const Columns& /*carried*/ = {}) {
    stages_.back().instructions.emplace_back(Stage::Append{compile(step.value)});
    frame_.append(step.column);
  }

  void add(const Filter& step, const Columns& /*carried*/) {
    stages_.back().instructions.emplace_back(Stage::Narrow{compile(step.condition)});
  }

  void add(const Generate& step, const Columns& carried) {
    Columns input = carried;
    input.push_back(step.array);
    keep(input);
    frame_ = Layout(carried);
    Stage::Unnest unnest{.outer = step.outer};
    for (std::size_t i = 0; i < step.fields.size(); ++i) {
      if (!step.fields[i]) continue;
      unnest.fields.push_back(static_cast<Index>(i));
      frame_.append(step.fields[i]);
    }
    stages_.push_back({std::move(unnest)});
  }

  static Columns with_calls(Columns columns, std::span<const Compute> calls) {
    for (const Compute& call : calls) columns.push_back(call.column);
    return columns;
  }

  void add(const Group& step, const Columns& /*carried*/) {
    Layout input(step.keys);
    Grouping grouping{
        make_groups(schema_of(step.keys), execution_.context), step.keys.size(), {}, input.place(step.calls)};
    if (is_scan_ && execution_.threads > 1 && !step.keys.empty()) {
      const NodePtr known = make_column(-1, {"group", Kind::int32});
      add(Compute{known, known_group(grouping.groups, step.keys)});
      grouping.known = input.place(known);
    }
    start(grouped(close(input.columns()), std::move(grouping), execution_), with_calls(step.keys, step.calls), false);
  }

  void add(const Window& step, const Columns& carried) {
    Layout input(carried);
    Windowing windowing{carried.size(), {}, input.place(step.order), input.place(step.calls)};
    for (const NodePtr& key : step.partition) windowing.partition.push_back(input.place(key));
    start(windowed(close(input.columns()), std::move(windowing), execution_), with_calls(carried, step.calls), false);
  }

  void add(const Sort& step, const Columns& carried) {
    Layout input(carried);
    std::vector<PlacedKey> keys = input.place(step.keys);
    start(sorted(close(input.columns()), carried.size(), std::move(keys), step.wanted, execution_), carried, false);
  }

  void add(const Limit& step, const Columns& carried) {
    start(std::make_unique<Limited>(close(carried), step), carried, false);
  }

  const Execution& execution_;
  int& depth_;
  Stream input_;
  bool is_scan_ = false;
  Layout frame_;
  std::vector<Stage> stages_;
};

/// Whether the plan calls something that must see the rows one after the other, as `rand` must.
bool needs_one_thread(const Plan& plan) {
  const auto is_volatile = [](const Step& step) {
    return std::ranges::any_of(operands_of(step),
                               [](const NodePtr& node) { return node->volatility == Volatility::per_call; });
  };
  const auto* branches = std::get_if<std::vector<Plan>>(&plan.source);
  return std::ranges::any_of(plan.steps, is_volatile) ||
         (branches != nullptr && std::ranges::any_of(*branches, needs_one_thread));
}

}  // namespace

Schema schema_with(const BatchStream& input, std::size_t count, std::span<const PlacedCall> calls) {
  Schema schema = input.schema();
  schema.resize(count);
  for (const PlacedCall& call : calls) schema.push_back({call.node->name, call.node->type});
  return schema;
}

Stream execute(const Plan& plan, const Execution& execution) {
  Execution chosen = execution;
  if (chosen.threads > 1 && needs_one_thread(plan)) chosen.threads = 1;
  int depth = 0;
  return Assembler(chosen, depth).assemble(plan);
}

}  // namespace iskra::inline query
