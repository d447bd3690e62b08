#include <ranges>
#include <set>

#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// How often each column is read. A read that takes only a column, not an expression, counts twice.
using Uses = std::unordered_map<ColumnId, std::int64_t>;

bool holds_expressions(const Plan& plan) { return plan.is<logical::Project>() || plan.is<logical::Filter>(); }

/// Rebuilds a run of projections, filters and limits from the bottom up. It holds each assignment back until an
/// operator needs its column.
class ProjectionPlacement {
 public:
  ProjectionPlacement(PlanPtr input, Uses& uses) : plan_(std::move(input)), uses_(uses) {}

  void add(const Plan& plan) {
    if (const auto* project = plan.as<logical::Project>()) {
      for (const Assignment& assignment : project->assignments) add_assignment(assignment);
    } else if (const auto* filter = plan.as<logical::Filter>()) {
      for (const NodePtr& condition : filter->conditions) add_condition(condition);
    } else {
      flush();
      plan_ = make_plan(plan.op, {plan_});
    }
  }

  PlanPtr finish() {
    for (const Assignment& assignment : held_) {
      if (places_.contains(id_of(assignment.column))) emit(assignment);
    }
    flush();
    return plan_;
  }

 private:
  void add_assignment(Assignment assignment) {
    assignment.value = with_inlined(assignment.value);
    if (is_volatile(assignment.value)) {
      release_for(assignment.value);
      return emit(assignment);
    }
    places_.emplace(id_of(assignment.column), held_.size());
    held_.push_back(std::move(assignment));
  }

  void add_condition(NodePtr condition) {
    condition = with_inlined(condition);
    release_certain(condition);
    condition = with_unreleased(condition);
    release_for(condition);
    if (!assignments_.empty()) flush();
    conditions_.push_back(std::move(condition));
  }

  void emit(const Assignment& assignment) {
    if (!conditions_.empty()) flush();
    assignments_.push_back(assignment);
  }

  void flush() {
    plan_ = make_filter(make_project(plan_, std::exchange(assignments_, {})), std::exchange(conditions_, {}));
  }

  /// The expression of a column that is held back, or null.
  [[nodiscard]] NodePtr held_value(const NodePtr& column) const {
    const auto place = places_.find(id_of(column));
    return place == places_.end() ? nullptr : held_[place->second].value;
  }

  NodePtr with_inlined(const NodePtr& expression) {
    return replace_columns(expression, [this](const NodePtr& column) {
      const NodePtr value = held_value(column);
      return value && (value->is_constant() || (uses_[id_of(column)] == 1 && is_modest(*value))) ? value : nullptr;
    });
  }

  /// A condition computes for itself what it reads only in some rows, since the others may fail.
  [[nodiscard]] NodePtr with_unreleased(NodePtr condition) const {
    while (is_modest(*condition)) {
      NodePtr expanded = replace_columns(condition, [this](const NodePtr& column) {
        const NodePtr value = held_value(column);
        return value && is_modest(*value) ? value : nullptr;
      });
      if (expanded == condition) break;
      condition = std::move(expanded);
    }
    return condition;
  }

  /// Releases the columns that a condition reads in every row.
  void release_certain(const NodePtr& node) {
    if (is_column(*node)) release_for(node);
    const auto* call = node->as<FunctionCall>();
    const std::size_t certain = call != nullptr && call->traits.lazy ? 1 : node->arguments.size();
    for (const NodePtr& argument : node->arguments | std::views::take(certain)) release_certain(argument);
  }

  void release_for(const NodePtr& expression) {
    std::set<std::size_t> needed;
    for (std::vector<NodePtr> unread = {expression}; !unread.empty();) {
      const NodePtr reader = std::move(unread.back());
      unread.pop_back();
      for_each_column(reader, [&](const NodePtr& column) {
        if (const auto entry = places_.extract(id_of(column))) {
          needed.insert(entry.mapped());
          unread.push_back(held_[entry.mapped()].value);
        }
      });
    }
    for (const std::size_t place : needed) emit(held_[place]);
  }

  PlanPtr plan_;
  Uses& uses_;
  /// The next operator, while it grows. At most one of the two is not empty.
  std::vector<Assignment> assignments_;
  Conditions conditions_;
  std::vector<Assignment> held_;
  std::unordered_map<ColumnId, std::size_t> places_;  // of those in `held_` that are not released
};

[[gnu::noinline]] PlanPtr rebuild(PlanPtr input, std::span<const Plan* const> run, Uses& uses) {
  ProjectionPlacement placement(std::move(input), uses);
  for (const Plan* plan : std::views::reverse(run)) placement.add(*plan);
  return placement.finish();
}

PlanPtr place(PlanPtr plan, Uses& uses) {
  std::vector<const Plan*> run;
  for (; holds_expressions(*plan) || plan->is<logical::Limit>(); plan = plan->input()) run.push_back(plan.get());
  return rebuild(map_inputs(plan, [&](const PlanPtr& input) { return place(input, uses); }), run, uses);
}

}  // namespace

PlanPtr place_projections(const Query& query) {
  Uses uses;
  const auto count = [&](const NodePtr& operand, int weight) {
    for_each_column(operand, [&](const NodePtr& column) { uses[id_of(column)] += weight; });
  };
  for (const NodePtr& column : query.output) count(column, 2);
  for_each_operator(*query.plan, [&](const Plan& plan) {
    for_each_operand(plan.op, [&](const NodePtr& operand) { count(operand, holds_expressions(plan) ? 1 : 2); });
  });
  return place(query.plan, uses);
}

}  // namespace iskra::inline plan
