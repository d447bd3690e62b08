#include "plan/plan_context.h"

namespace iskra::inline plan {

Columns PlanContext::new_columns_like(std::span<const NodePtr> values) {
  Columns columns;
  for (const NodePtr& value : values) columns.push_back(new_column_like(value));
  return columns;
}

NodePtr PlanContext::column_for(const NodePtr& value, std::vector<Assignment>& assignments) {
  if (is_column(*value)) return value;
  assignments.push_back({new_column_like(value), value});
  return assignments.back().column;
}

NodePtr PlanContext::connect(std::string_view connective, std::span<const NodePtr> conditions) const {
  if (conditions.size() == 1) return conditions.front();
  const std::size_t half = conditions.size() / 2;
  return call(connective, {connect(connective, conditions.first(half)), connect(connective, conditions.subspan(half))});
}

Query PlanContext::copy(const Query& query, Substitution renamed) {
  for_each_operator(*query.plan, [&](const Plan& plan) {
    for_each_definition(plan.op, [&](const NodePtr& column) { renamed[id_of(column)] = new_column_like(column); });
  });
  const auto rename = [&](const NodePtr& node) { return substitute(node, renamed); };
  Query copy{transform_up(query.plan, [&](const PlanPtr& plan) {
    return make_plan(map_definitions(map_operands(plan->op, rename), rename), plan->inputs);
  })};
  for (const NodePtr& column : query.output) copy.output.push_back(rename(column));
  return copy;
}

Index PlanContext::add_common_table(Query query) {
  common_tables.push_back(std::move(query));
  return static_cast<Index>(common_tables.size() - 1);
}

Query PlanContext::scan_common_table(Index table) {
  const Columns columns = new_columns_like(common_tables[table].output);
  return {make_plan(logical::CommonScan{table, select_all(columns)}), columns};
}

Index PlanContext::share(PlanPtr& plan) {
  const Columns columns = columns_of(*plan);
  const Index table = add_common_table({plan, columns});
  plan = make_plan(logical::CommonScan{table, select_all(columns)});
  return table;
}

void for_each_common_table(const Plan& plan, const std::function<void(Index table)>& look) {
  const auto look_in = [&](const NodePtr& operand) {
    if (!operand->has_subquery) return;
    for_each_node(*operand, [&](const Node& node) {
      if (const auto* subquery = node.as<Subquery>()) look(subquery->table);
    });
  };
  for_each_operator(plan, [&](const Plan& part) {
    if (const auto* scan = part.as<logical::CommonScan>()) look(scan->table);
    for_each_operand(part.op, look_in);
  });
}

std::vector<Index> common_tables_of(const Plan& plan, std::span<const Query> common_tables) {
  if (common_tables.empty()) return {};
  // A search in depth with a stack of its own, since WITH queries may form a long chain.
  struct Visit {
    Index table;
    bool is_expanded = false;
  };
  std::vector<Visit> stack;
  std::vector<bool> is_seen(common_tables.size());
  std::vector<Index> order;
  const auto push = [&](Index table) { stack.push_back({table}); };
  for_each_common_table(plan, push);
  while (!stack.empty()) {
    const Visit visit = stack.back();
    stack.pop_back();
    if (visit.is_expanded) order.push_back(visit.table);
    if (is_seen[visit.table] || !common_tables[visit.table].plan) continue;
    is_seen[visit.table] = true;
    stack.push_back({visit.table, true});
    for_each_common_table(*common_tables[visit.table].plan, push);
  }
  return order;
}

}  // namespace iskra::inline plan
