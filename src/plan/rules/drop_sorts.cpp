#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

bool ignores_order(const Assignment& call) {
  return call.value->as<AggregateCall>()->plain->as<AggregateCall>()->function->ignores_order;
}

PlanPtr drop_sorts(const PlanPtr& plan, bool order_counts) {
  if (plan->is<logical::Sort>() && !order_counts) return drop_sorts(plan->input(), false);
  if (const auto* aggregate = plan->as<logical::Aggregate>()) {
    order_counts = !std::ranges::all_of(aggregate->calls, ignores_order);
  } else if (plan->is<logical::Project>() || plan->is<logical::Filter>()) {
    for_each_operand(plan->op, [&](const NodePtr& operand) { order_counts = order_counts || is_volatile(operand); });
  } else {
    order_counts = true;
  }
  return map_inputs(plan, [order_counts](const PlanPtr& input) { return drop_sorts(input, order_counts); });
}

}  // namespace

PlanPtr drop_sorts(const PlanPtr& plan) { return drop_sorts(plan, true); }

}  // namespace iskra::inline plan
