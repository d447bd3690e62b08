#include "plan/rules/conditions.h"
#include "plan/rules/rules.h"

namespace iskra::inline plan {

PlanPtr filter_common_table(Index table, std::span<const PlanPtr> readers, PlanContext& context) {
  const Query& common = context.common_tables[table];
  std::size_t reads = 0;
  Conditions alternatives;
  const auto add_filter = [&](const Plan& plan) {
    const auto* filter = plan.as<logical::Filter>();
    const auto* scan = filter != nullptr ? plan.input()->as<logical::CommonScan>() : nullptr;
    if (scan == nullptr || scan->table != table) return;
    Substitution inside;
    for (std::size_t i = 0; i < scan->selection.columns.size(); ++i) {
      inside[id_of(scan->selection.columns[i])] = common.output[scan->selection.positions[i]];
    }
    Conditions conditions;
    for (const NodePtr& condition : filter->conditions) {
      if (is_volatile(condition)) break;
      // A subquery might read this very table.
      if (!condition->has_subquery && !condition->can_fail) conditions.push_back(substitute(condition, inside));
    }
    if (!conditions.empty()) alternatives.push_back(context.connect("and", conditions));
  };
  for (const PlanPtr& reader : readers) {
    for_each_common_table(*reader, [&](Index read) { reads += read == table ? 1 : 0; });
    for_each_operator(*reader, add_filter);
  }
  if (reads == 0 || alternatives.size() < reads) return common.plan;

  // The parts that read one column can go further than the whole.
  const NodePtr either = context.connect("or", alternatives);
  Conditions conditions;
  ColumnSet seen;
  for_each_column(either, [&](const NodePtr& column) {
    if (!seen.insert(id_of(column)).second) return;
    if (NodePtr implied = implied_condition(either, {id_of(column)}, context)) conditions.push_back(std::move(implied));
  });
  if (seen.size() != 1 || conditions.empty()) conditions.push_back(either);
  return make_filter(common.plan, std::move(conditions));
}

}  // namespace iskra::inline plan
