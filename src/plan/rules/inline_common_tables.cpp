#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// Whether running a query once and holding its rows beats running it for each reader.
bool is_worth_sharing(const Plan& plan) {
  bool is_costly = false;
  for_each_operator(plan, [&](const Plan& part) {
    const bool streams = part.inputs.size() < 2 && !part.is<logical::Aggregate>() && !part.is<logical::Window>() &&
                         !part.is<logical::Sort>();
    is_costly = is_costly || !streams;
  });
  // Each reader must see the same random values.
  return is_costly || any_operand(plan, is_volatile);
}

/// A recursion runs only as far as a LIMIT reads, so each reader has its own.
bool is_recursion(const Plan& plan) { return plan.is<logical::Recursion>(); }

/// Leaves in a shared table only what lies below its last projections. Each reader computes these for itself, so that
/// none fails in a row that only another reader keeps.
Query share_below_projections(Index table, PlanContext& context) {
  const Query whole = context.common_tables[table];
  std::vector<PlanPtr> projections;
  PlanPtr below = whole.plan;
  const auto is_settled = [](const Assignment& assignment) { return !is_volatile(assignment.value); };
  for (; below->is<logical::Project>() && std::ranges::all_of(below->as<logical::Project>()->assignments, is_settled);
       below = below->input()) {
    projections.push_back(below);
  }
  context.share(below);
  for (auto projection = projections.rbegin(); projection != projections.rend(); ++projection) {
    below = make_plan((*projection)->op, {below});
  }
  return {below, whole.output};
}

}  // namespace

void inline_common_tables(Query& query, PlanContext& context) {
  const std::vector<Index> tables = common_tables_of(*query.plan, context.common_tables);
  if (tables.empty()) return;
  std::vector<int> readers(context.common_tables.size());
  const auto count = [&](Index table) { ++readers[table]; };
  for_each_common_table(*query.plan, count);
  for (const Index table : tables) for_each_common_table(*context.common_tables[table].plan, count);

  std::unordered_map<Index, Query> definitions;
  const Rewrite expand = [&](const PlanPtr& plan) {
    const auto* scan = plan->as<logical::CommonScan>();
    const auto found = scan == nullptr ? definitions.end() : definitions.find(scan->table);
    if (found == definitions.end()) return plan;
    const Query rows = readers[scan->table] == 1 ? found->second : context.copy(found->second);
    std::vector<Assignment> aliases;
    for (std::size_t i = 0; i < scan->selection.columns.size(); ++i) {
      aliases.push_back({scan->selection.columns[i], rows.output[scan->selection.positions[i]]});
    }
    return make_project(rows.plan, std::move(aliases));
  };
  for (const Index table : tables) {
    const PlanPtr plan = transform_up(context.common_tables[table].plan, expand);
    context.common_tables[table].plan = plan;
    const bool is_shared = readers[table] > 1 && is_worth_sharing(*plan) && !is_recursion(*plan);
    definitions[table] = is_shared ? share_below_projections(table, context) : context.common_tables[table];
  }
  query.plan = transform_up(query.plan, expand);
}

}  // namespace iskra::inline plan
