#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// A sort and a DISTINCT keep only the wanted rows. A recursion needs no limit on its rows, since it ends with these.
PlanPtr with_limit(const PlanPtr& plan, Index wanted) {
  if (const auto* sort = plan->as<logical::Sort>()) return make_plan(logical::Sort{sort->keys, wanted}, plan->inputs);
  if (const auto* groups = plan->as<logical::Aggregate>();
      groups != nullptr && !groups->keys.empty() && groups->calls.empty())
    return make_plan(logical::Aggregate{groups->keys, {}, wanted}, plan->inputs);
  if (!plan->is<logical::Recursion>()) return plan;
  logical::Recursion recursion = *plan->as<logical::Recursion>();
  recursion.most_rows = -1;
  return make_plan(std::move(recursion), plan->inputs);
}

}  // namespace

PlanPtr push_limits(const PlanPtr& plan) {
  return transform_up(plan, [](const PlanPtr& part) {
    const auto* limit = part->as<logical::Limit>();
    if (limit == nullptr || !limit->count) return part;
    return map_inputs(part, [limit](const PlanPtr& input) { return with_limit(input, limit->offset + *limit->count); });
  });
}

}  // namespace iskra::inline plan
