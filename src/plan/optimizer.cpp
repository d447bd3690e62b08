#include "plan/optimizer.h"

#include <ranges>

#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// Applies a rule to the common tables, each after those that it reads, and then to the query.
void apply(Query& query, PlanContext& context, const std::function<Query(const Query&)>& rule) {
  for (const Index table : common_tables_of(*query.plan, context.common_tables)) {
    // The rule may add common tables, which moves them all.
    const Query before = context.common_tables[table];
    Query after = rule(before);
    context.common_tables[table] = std::move(after);
  }
  query = rule(query);
}

void apply(Query& query, PlanContext& context, const Rewrite& rule) {
  apply(query, context, [&](const Query& part) { return Query{rule(part.plan), part.output}; });
}

/// A common table's filters come from its readers, so these go first.
void push_all_filters(Query& query, PlanContext& context) {
  query.plan = push_filters(query.plan, context);
  std::vector<PlanPtr> readers = {query.plan};
  const std::vector<Index> tables = common_tables_of(*query.plan, context.common_tables);
  for (const Index table : std::views::reverse(tables)) {
    readers.push_back(push_filters(filter_common_table(table, readers, context), context));
    context.common_tables[table].plan = readers.back();
  }
}

}  // namespace

void lower(Query& query, PlanContext& context) {
  inline_common_tables(query, context);
  apply(query, context, [&](const PlanPtr& plan) { return resolve_input_files(plan, context); });
  apply(query, context, [&](const PlanPtr& plan) { return unnest_subqueries(plan, context); });
  apply(query, context, [&](const PlanPtr& plan) { return lower_membership(plan, context); });
}

void optimize(Query& query, PlanContext& context, bool tunes) {
  lower(query, context);
  apply(query, context, remove_aliases);
  push_all_filters(query, context);
  prune_columns(query, context);
  apply(query, context, drop_sorts);
  if (tunes) {
    Estimator estimator(context.common_tables, context.query());
    apply(query, context, [&](const PlanPtr& plan) { return order_joins(plan, estimator); });
  }
  apply(query, context, [](const Query& part) { return Query{place_projections(part), part.output}; });
  if (tunes) apply(query, context, [&](const PlanPtr& plan) { return compute_before_generators(plan, context); });
  prune_columns(query, context);
  apply(query, context, push_limits);
}

}  // namespace iskra::inline plan
