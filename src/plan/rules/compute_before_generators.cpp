#include <ranges>

#include "functions/attempt.h"
#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// Moves parts of expressions to the rows of a generator's input.
class EarlyValues {
 public:
  EarlyValues(const Plan& input, PlanContext& context) : columns_(set_of(columns_of(input))), context_(context) {}

  NodePtr rewritten(const NodePtr& expression) {
    return rewrite(expression, [this](const NodePtr& node) -> NodePtr {
      if (node->cheap || !reads_columns(*node)) return node;
      return is_movable(node) ? moved(node) : nullptr;
    });
  }

  std::vector<Assignment> assignments;

 private:
  [[nodiscard]] bool is_movable(const NodePtr& node) const {
    if (!node->is<FunctionCall>() || node->scopes.size() > 1 || is_volatile(node) || node->has_subquery) return false;
    bool reads_long_value = false;
    for_each_column(node, [&](const NodePtr& column) { reads_long_value |= !is_number(storage_of(column->type)); });
    return reads_long_value && reads_only(node, columns_);
  }

  /// A row may never reach the value, so a failure waits: that row computes the value again, where it was written.
  NodePtr moved(const NodePtr& value) {
    NodePtr column = known_.find(*value);
    if (!column) {
      const NodePtr early = value->can_fail ? null_on_failure(context_.call("struct", {value})) : value;
      column = known_.add(value, context_.column_for(early, assignments));
    }
    if (!value->can_fail) return column;
    const NodePtr held = context_.call(".", {column, make_literal<std::string_view>(column->type.fields()[0].name)});
    return context_.call("if", {context_.call("isnotnull", {column}), held, value});
  }

  ColumnSet columns_;
  PlanContext& context_;
  ExpressionMap known_;
};

/// `run` holds the projections and filters above the generator, from the top down.
[[gnu::noinline]] PlanPtr rebuild_run(std::span<const Plan* const> run, const Plan& generate, PlanContext& context) {
  EarlyValues early(*generate.input(), context);
  std::vector<logical::Operator> operators;
  for (const Plan* plan : run)
    operators.push_back(map_operands(plan->op, [&](const NodePtr& operand) { return early.rewritten(operand); }));
  PlanPtr plan =
      make_plan(generate.op, {compute_before_generators(make_project(generate.input(), early.assignments), context)});
  for (logical::Operator& op : std::views::reverse(operators)) plan = make_plan(std::move(op), {plan});
  return plan;
}

}  // namespace

PlanPtr compute_before_generators(const PlanPtr& plan, PlanContext& context) {
  std::vector<const Plan*> run;
  const Plan* below = plan.get();
  for (; below->is<logical::Project>() || below->is<logical::Filter>(); below = below->input().get())
    run.push_back(below);
  if (below->is<logical::Generate>()) return rebuild_run(run, *below, context);
  return map_inputs(plan, [&](const PlanPtr& input) { return compute_before_generators(input, context); });
}

}  // namespace iskra::inline plan
