// `x NOT IN (S)` is not true where a row of S equals x, nor where one might, because it or x holds a NULL.
// Searching for these three kinds apart spares the rows without a NULL from being compared with each other.
#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

class MembershipLowering {
 public:
  MembershipLowering(const Plan& plan, PlanContext& context)
      : join_(*plan.as<logical::Join>()), plan_(plan.inputs[0]), context_(context) {
    PlanPtr candidates = plan.inputs[1];
    table_ = context.share(candidates);
  }

  PlanPtr lower() {
    Conditions might_match;
    Conditions left_nulls;
    Conditions right_nulls;
    for (const NodePtr& equality : join_.membership) {
      if (join_.membership.size() > 1) might_match.push_back(context_.call("coalesce", {equality, make_literal(true)}));
      left_nulls.push_back(context_.call("isnull", {equality->arguments[0]}));
      right_nulls.push_back(context_.call("isnull", {equality->arguments[1]}));
    }
    Conditions marks = {mark(join_.membership)};
    for (const Conditions* nulls : {&left_nulls, &right_nulls}) {
      Conditions conditions = might_match;
      conditions.insert(conditions.begin(), context_.connect("or", *nulls));
      marks.push_back(mark(conditions));
    }
    return make_project(plan_, {{join_.mark, context_.connect("or", marks)}});
  }

 private:
  /// Adds a column that says whether a candidate meets these conditions, after the join's own.
  NodePtr mark(const Conditions& conditions) {
    const Query candidates = context_.scan_common_table(table_);
    const Substitution renamed = substitution_of(context_.common_tables[table_].output, candidates.output);
    logical::Join join{JoinType::mark, join_.conditions, context_.new_column({"found", Kind::boolean})};
    join.conditions.append_range(conditions);
    for (NodePtr& condition : join.conditions) condition = substitute(condition, renamed);
    plan_ = make_plan(join, {plan_, candidates.plan});
    return join.mark;
  }

  const logical::Join& join_;
  PlanPtr plan_;
  PlanContext& context_;
  Index table_;
};

}  // namespace

PlanPtr lower_membership(const PlanPtr& plan, PlanContext& context) {
  return transform_up(plan, [&](const PlanPtr& part) {
    const auto* join = part->as<logical::Join>();
    return join == nullptr || join->membership.empty() ? part : MembershipLowering(*part, context).lower();
  });
}

}  // namespace iskra::inline plan
