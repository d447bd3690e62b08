#include "plan/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.h"

namespace iskra::inline plan {
namespace {

using namespace logical;

/// It keeps the walks of a plan within a stack of 1 MiB.
constexpr int max_height = 2'100;

template <class Op, class... Kinds>
concept OneOf = (std::is_same_v<std::remove_const_t<Op>, Kinds> || ...);

/// Calls `look` with a reference to each operand, which is const where the operator is.
template <class Op, class Look>
void visit_operands(Op& op, const Look& look) {
  const auto each = [&](auto& items, auto member) {
    for (auto& item : items) look(std::invoke(member, item));
  };
  constexpr std::identity itself;
  if constexpr (OneOf<Op, Project>) each(op.assignments, &Assignment::value);
  if constexpr (OneOf<Op, Filter, Join>) each(op.conditions, itself);
  if constexpr (OneOf<Op, Generate>) look(op.array);
  if constexpr (OneOf<Op, logical::Aggregate>) each(op.keys, itself);
  if constexpr (OneOf<Op, Window>) {
    each(op.partition, itself);
    each(op.order, &SortKey::column);
  }
  if constexpr (OneOf<Op, logical::Aggregate, Window>) each(op.calls, &Assignment::value);
  if constexpr (OneOf<Op, Sort>) each(op.keys, &SortKey::column);
  if constexpr (OneOf<Op, Join>) {
    each(op.membership, itself);
    each(op.parameters, &Assignment::value);
  }
  if constexpr (OneOf<Op, Union>) {
    for (auto& branch : op.branches) each(branch, itself);
  }
  if constexpr (OneOf<Op, Recursion>) visit_operands(op.rounds, look);
}

template <class Op, class Look>
void visit_definitions(Op& op, const Look& look) {
  const auto each = [&](auto& items, auto member) {
    for (auto& item : items) look(std::invoke(member, item));
  };
  constexpr std::identity itself;
  if constexpr (OneOf<Op, Scan, RangeScan, CommonScan>) each(op.selection.columns, itself);
  if constexpr (OneOf<Op, Project>) each(op.assignments, &Assignment::column);
  if constexpr (OneOf<Op, Generate>) each(op.fields.columns, itself);
  if constexpr (OneOf<Op, logical::Aggregate, Window>) each(op.calls, &Assignment::column);
  if constexpr (OneOf<Op, Join>) {
    if (op.mark) look(op.mark);
    each(op.parameters, &Assignment::column);
  }
  if constexpr (OneOf<Op, Union>) each(op.columns, itself);
  if constexpr (OneOf<Op, Recursion>) each(op.rounds.columns, itself);
}

void add_columns(const Plan& plan, Columns& columns) {
  if (const auto* join = plan.as<Join>()) {
    if (gives_left_columns(join->type)) add_columns(*plan.inputs[0], columns);
    if (gives_right_columns(join->type)) add_columns(*plan.inputs[1], columns);
    if (join->mark) columns.push_back(join->mark);
    return;
  }
  if (const auto* aggregate = plan.as<logical::Aggregate>()) {
    columns.append_range(aggregate->keys);
  } else if (plan.inputs.size() == 1 && !plan.is<Union>()) {
    add_columns(*plan.input(), columns);
  }
  for_each_definition(plan.op, [&](const NodePtr& column) { columns.push_back(column); });
}

[[gnu::noinline]] PlanPtr with_inputs(const Plan& plan, std::vector<PlanPtr>& inputs) {
  return make_plan(plan.op, std::move(inputs));
}

}  // namespace

PlanPtr make_plan(Operator op, std::vector<PlanPtr> inputs) {
  check_interrupt();
  int height = 1;
  for (const PlanPtr& input : inputs) height = std::max(height, input->height + 1);
  if (height > max_height) {
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("The query has more than {} levels of operators.", max_height));
  }
  return std::make_shared<const Plan>(Plan{std::move(op), std::move(inputs), height});
}

PlanPtr make_project(const PlanPtr& input, std::vector<Assignment> assignments) {
  return assignments.empty() ? input : make_plan(Project{std::move(assignments)}, {input});
}

PlanPtr make_filter(const PlanPtr& input, Conditions conditions) {
  return conditions.empty() ? input : make_plan(Filter{std::move(conditions)}, {input});
}

Selection select_all(Columns columns) {
  Selection selection{std::move(columns)};
  for (Index i = 0; i < std::ssize(selection.columns); ++i) selection.positions.push_back(i);
  return selection;
}

bool gives_left_columns(JoinType type) { return type != JoinType::right_semi && type != JoinType::right_anti; }

bool gives_right_columns(JoinType type) {
  return type != JoinType::semi && type != JoinType::anti && type != JoinType::mark;
}

bool keeps_unmatched_left(JoinType type) {
  using enum JoinType;
  return type == left || type == full || type == single || type == anti || type == mark;
}

bool keeps_unmatched_right(JoinType type) {
  return type == JoinType::right || type == JoinType::full || type == JoinType::right_anti;
}

Columns columns_of(const Plan& plan) {
  Columns columns;
  add_columns(plan, columns);
  return columns;
}

void for_each_operand(const Operator& op, const std::function<void(const NodePtr&)>& look) {
  std::visit([&](const auto& form) { visit_operands(form, look); }, op);
}

void for_each_definition(const Operator& op, const std::function<void(const NodePtr&)>& look) {
  std::visit([&](const auto& form) { visit_definitions(form, look); }, op);
}

Operator map_operands(Operator op, const std::function<NodePtr(const NodePtr&)>& change) {
  const auto replace = [&](NodePtr& operand) { operand = change(operand); };
  std::visit([&](auto& form) { visit_operands(form, replace); }, op);
  return op;
}

Operator map_definitions(Operator op, const std::function<NodePtr(const NodePtr&)>& change) {
  const auto replace = [&](NodePtr& column) { column = change(column); };
  std::visit([&](auto& form) { visit_definitions(form, replace); }, op);
  return op;
}

PlanPtr map_inputs(const PlanPtr& plan, const Rewrite& change) {
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs) inputs.push_back(change(input));
  return inputs == plan->inputs ? plan : with_inputs(*plan, inputs);
}

PlanPtr transform_up(const PlanPtr& plan, const Rewrite& change) {
  return change(map_inputs(plan, [&](const PlanPtr& input) { return transform_up(input, change); }));
}

void for_each_operator(const Plan& plan, const std::function<void(const Plan&)>& look) {
  look(plan);
  for (const PlanPtr& input : plan.inputs) for_each_operator(*input, look);
}

bool any_operand(const Plan& plan, const std::function<bool(const NodePtr&)>& test) {
  bool found = false;
  for_each_operator(plan, [&](const Plan& part) {
    for_each_operand(part.op, [&](const NodePtr& operand) { found = found || test(operand); });
  });
  return found;
}

bool reads_column(const Plan& plan, const NodePtr& column) {
  return any_operand(plan, [id = ColumnSet{id_of(column)}](const NodePtr& operand) { return reads_any(operand, id); });
}

}  // namespace iskra::inline plan
