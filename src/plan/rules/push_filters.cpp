// A condition that can fail never goes below a join to rows that the join would drop. A copy that passes these rows
// goes in its place.
#include <algorithm>

#include "plan/rules/conditions.h"
#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// The condition over a projection's input. Null where that would change the result, or be too large.
NodePtr below(const logical::Project& project, const NodePtr& condition) {
  NodePtr moved = condition;
  for (auto assignment = project.assignments.rbegin(); assignment != project.assignments.rend(); ++assignment) {
    if (is_volatile(assignment->value)) return nullptr;
    moved = replace_columns(moved, [&](const NodePtr& column) {
      return id_of(column) == id_of(assignment->column) ? assignment->value : nullptr;
    });
    if (moved != condition && !is_modest(*moved)) return nullptr;
  }
  return moved;
}

/// Whether a condition gives the same rows below an operator of one input that holds no expressions.
bool commutes(const Plan& plan, const NodePtr& condition) {
  if (const auto* generate = plan.as<logical::Generate>())
    return !reads_any(condition, set_of(generate->fields.columns));
  if (const auto* aggregate = plan.as<logical::Aggregate>()) {
    return !aggregate->keys.empty() && reads_only(condition, set_of(aggregate->keys));
  }
  if (const auto* window = plan.as<logical::Window>()) return reads_only(condition, set_of(window->partition));
  return plan.is<logical::Sort>();
}

/// Whether a condition can get past an operator that sorts, groups, joins or multiplies rows. Among projections and
/// filters alone, `place_projections` finds the better order.
bool is_worth_moving(const Plan* plan, NodePtr condition) {
  for (; condition; plan = plan->input().get()) {
    if (const auto* project = plan->as<logical::Project>()) {
      condition = below(*project, condition);
    } else if (const auto* filter = plan->as<logical::Filter>()) {
      if (std::ranges::any_of(filter->conditions, is_volatile)) return false;
    } else {
      return plan->is<logical::Join>() || plan->is<logical::Union>() || plan->is<logical::CommonScan>() ||
             commutes(*plan, condition);
    }
  }
  return false;
}

bool is_inner_join(const Plan& plan) {
  return plan.is<logical::Join>() && plan.as<logical::Join>()->type == JoinType::inner;
}

/// Whether a condition is an equality between the inputs of an inner join at the top of a plan.
bool is_join_key(const Plan& plan, const NodePtr& condition) {
  if (condition->meaning() != Meaning::equal && condition->meaning() != Meaning::null_safe_equal) return false;
  if (!is_inner_join(plan)) return false;
  const ColumnSet right = set_of(columns_of(*plan.inputs[1]));
  if (compare_sides(condition, right)) return true;
  return reads_only(condition, right) ? is_join_key(*plan.inputs[1], condition)
                                      : !reads_any(condition, right) && is_join_key(*plan.inputs[0], condition);
}

/// Shares out the conditions of a join, and those from above it.
class JoinConditions {
 public:
  JoinConditions(const Plan& plan, Conditions incoming, const PlanContext& context)
      : join(*plan.as<logical::Join>()),
        plan_(plan),
        right_columns_(set_of(columns_of(*plan.inputs[1]))),
        context_(context) {
    narrow_type(incoming);
    Conditions own = normalize(std::exchange(join.conditions, {}), context);
    if (join.type == JoinType::inner && std::ranges::none_of(own, is_volatile)) {
      own.append_range(incoming);
      incoming.clear();
    }
    for (const NodePtr& condition : own) add_own(condition);
    for (const NodePtr& condition : incoming) add_incoming(condition);
  }

  logical::Join join;
  std::array<Conditions, 2> below;
  Conditions above;

 private:
  /// An outer join whose padded rows are all filtered out need not make them.
  void narrow_type(const Conditions& conditions) {
    using enum JoinType;
    if (join.type != left && join.type != right && join.type != full) return;
    const auto rejects = [&](const ColumnSet& columns) {
      return std::ranges::any_of(conditions,
                                 [&](const NodePtr& condition) { return rejects_nulls(condition, columns); });
    };
    const bool keeps_left = keeps_unmatched_left(join.type) && !rejects(right_columns_);
    const bool keeps_right = keeps_unmatched_right(join.type) && !rejects(set_of(columns_of(*plan_.inputs[0])));
    join.type = keeps_left ? (keeps_right ? full : left) : (keeps_right ? right : inner);
  }

  /// The one input that a condition reads.
  [[nodiscard]] std::optional<std::size_t> side_of(const NodePtr& condition) const {
    if (is_volatile(condition) || (join.mark && reads_any(condition, {id_of(join.mark)}))) return std::nullopt;
    if (!reads_any(condition, right_columns_)) return 0;
    return reads_only(condition, right_columns_) ? std::optional(1) : std::nullopt;
  }

  [[nodiscard]] bool keeps_unmatched(std::size_t side) const {
    return side == 0 ? keeps_unmatched_left(join.type) : keeps_unmatched_right(join.type);
  }

  /// Whether the condition itself has moved, and not only a copy.
  bool move(const NodePtr& condition, std::size_t side) {
    const bool moves = !condition->can_fail || is_join_key(*plan_.inputs[side], condition);
    below[side].push_back(moves ? condition : true_on_failure(condition));
    return moves;
  }

  void add_own(const NodePtr& condition) {
    const std::optional<std::size_t> side = side_of(condition);
    if (side && !keeps_unmatched(*side) && move(condition, *side)) return;
    join.conditions.push_back(condition);
    for (std::size_t i = 0; !side && i < below.size(); ++i) {
      if (!keeps_unmatched(i)) add_implied(condition, *plan_.inputs[i], below[i]);
    }
  }

  void add_implied(const NodePtr& condition, const Plan& input, Conditions& conditions) const {
    if (condition->meaning() != Meaning::disjunction) return;
    if (is_inner_join(input)) {
      for (const PlanPtr& part : input.inputs) add_implied(condition, *part, conditions);
    } else if (NodePtr implied = implied_condition(condition, set_of(columns_of(input)), context_)) {
      conditions.push_back(std::move(implied));
    }
  }

  void add_incoming(const NodePtr& condition) {
    const std::optional<std::size_t> side = side_of(condition);
    if (!side || keeps_unmatched(1 - *side)) return above.push_back(condition);
    // An outer join gives each row of this side, but an earlier condition that stays above may guard this one.
    const bool sees_same_rows = keeps_unmatched(*side) && join.type != JoinType::anti && above.empty();
    if (sees_same_rows) return below[*side].push_back(condition);
    if (!move(condition, *side)) above.push_back(condition);
  }

  const Plan& plan_;
  ColumnSet right_columns_;
  const PlanContext& context_;
};

/// An operator, and where the conditions from above it go.
struct Placement {
  logical::Operator op;
  std::vector<Conditions> below;
  Conditions above;
};

[[gnu::noinline]] std::unique_ptr<Placement> place(const Plan& plan, Conditions conditions,
                                                   const PlanContext& context) {
  auto placement = std::make_unique<Placement>(Placement{plan.op, std::vector<Conditions>(plan.inputs.size())});
  if (plan.is<logical::Join>()) {
    JoinConditions shared(plan, std::move(conditions), context);
    *placement = {std::move(shared.join), {shared.below.begin(), shared.below.end()}, std::move(shared.above)};
  } else if (const auto* all = plan.as<logical::Union>()) {
    for (std::size_t i = 0; !conditions.empty() && i < plan.inputs.size(); ++i) {
      const Substitution in_branch = substitution_of(all->columns, all->branches[i]);
      for (const NodePtr& condition : conditions) placement->below[i].push_back(substitute(condition, in_branch));
    }
  } else if (const auto* filter = plan.as<logical::Filter>()) {
    // Nothing passes a random condition, since that would change the rows that it draws for.
    Conditions own = normalize(filter->conditions, context);
    const auto random = std::ranges::find_if(own, is_volatile);
    placement->op = logical::Filter{{random, own.end()}};
    placement->below[0].assign(own.begin(), random);
    Conditions& later = random == own.end() ? placement->below[0] : placement->above;
    later.append_range(conditions);
  } else {
    const auto* project = plan.as<logical::Project>();
    for (const NodePtr& condition : conditions) {
      if (project != nullptr ? !is_worth_moving(&plan, condition) : !commutes(plan, condition)) {
        placement->above.push_back(condition);
      } else {
        placement->below[0].push_back(project != nullptr ? below(*project, condition) : condition);
      }
    }
  }
  return placement;
}

[[gnu::noinline]] PlanPtr assemble(Placement& placement, std::vector<PlanPtr>& inputs) {
  auto* filter = std::get_if<logical::Filter>(&placement.op);
  const PlanPtr plan = filter != nullptr ? make_filter(inputs.front(), std::move(filter->conditions))
                                         : make_plan(std::move(placement.op), std::move(inputs));
  return make_filter(plan, std::move(placement.above));
}

PlanPtr push(const Plan& plan, Conditions conditions, const PlanContext& context) {
  const std::unique_ptr<Placement> placement = place(plan, std::move(conditions), context);
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan.inputs) {
    inputs.push_back(push(*input, std::move(placement->below[inputs.size()]), context));
  }
  return assemble(*placement, inputs);
}

}  // namespace

PlanPtr push_filters(const PlanPtr& plan, PlanContext& context) { return push(*plan, {}, context); }

}  // namespace iskra::inline plan
