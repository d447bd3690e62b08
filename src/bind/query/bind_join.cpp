// JOIN, with ON, USING, NATURAL and LATERAL.
#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "bind/query/query_binder.h"

namespace iskra::inline bind {
namespace {

JoinType type_of(const ast::Join& join) {
  using Written = ast::Join::Type;
  constexpr std::pair<Written, JoinType> types[] = {
      {Written::inner, JoinType::inner}, {Written::cross, JoinType::inner}, {Written::left, JoinType::left},
      {Written::right, JoinType::right}, {Written::full, JoinType::full},   {Written::semi, JoinType::semi},
      {Written::anti, JoinType::anti}};
  return std::ranges::find(types, join.type, &std::pair<Written, JoinType>::first)->second;
}

std::vector<std::string> shared_names(const Relation& left, const Relation& right, const Settings& settings) {
  std::vector<std::string> names;
  for (const ColumnBinding& column : left.columns) {
    const auto is_shared = [&](const ColumnBinding& other) {
      return !other.is_hidden && settings.names_match(other.name, column.name);
    };
    const auto is_listed = [&](const std::string& name) { return settings.names_match(name, column.name); };
    if (!column.is_hidden && std::ranges::any_of(right.columns, is_shared) && std::ranges::none_of(names, is_listed))
      names.push_back(column.name);
  }
  return names;
}

/// Hides the first column of this name, and gives it as it was.
ColumnBinding take_key(Relation& side, const std::string& name, std::string_view which, const Settings& settings) {
  const auto is_it = [&](const ColumnBinding& column) {
    return !column.is_hidden && settings.names_match(column.name, name);
  };
  const auto found = std::ranges::find_if(side.columns, is_it);
  if (found == side.columns.end()) {
    throw Error("UNRESOLVED_USING_COLUMN_FOR_JOIN",
                fmt::format("The {} side of the join has no column `{}`.", which, name));
  }
  ColumnBinding key = *found;
  found->is_hidden = true;
  return key;
}

/// Joins on the columns of these names. Each pair becomes one column, and these come first.
ColumnBindings join_using(QueryBinder& query, Relation& left, Relation& right, std::span<const std::string> names,
                          logical::Join& join, std::vector<Assignment>& merged, const Span& span) {
  ColumnBindings keys;
  for (const std::string& name : names) {
    const ColumnBinding left_key = take_key(left, name, "left", query.binder().settings);
    const ColumnBinding right_key = take_key(right, name, "right", query.binder().settings);
    join.conditions.push_back(query.binder().call("=", {{left_key.node}, {right_key.node}}, span));
    keys.push_back(join.type == JoinType::right ? right_key : left_key);
    if (join.type != JoinType::full) continue;
    const NodePtr either = query.binder().call("coalesce", {{left_key.node}, {right_key.node}}, span);
    keys.back() = {{}, left_key.name, query.plans().column_for(either, merged)};
  }
  // A key that shows needs no hidden twin.
  for (Relation* side : {&left, &right}) {
    std::erase_if(side->columns, [&](const ColumnBinding& column) {
      return column.is_hidden && std::ranges::any_of(keys, [&](const ColumnBinding& key) {
               return key.node == column.node && key.name == column.name;
             });
    });
  }
  return keys;
}

}  // namespace

void QueryBinder::extend(Relation& rows, const ast::Join& written) try {
  logical::Join join{type_of(written)};
  Relation right;
  if (written.is_lateral) {
    const Scope left = scope({rows.columns});
    const auto resolve = [&, parent = outer_](std::span<const std::string> parts) {
      const Resolved own = left.find(parts);
      return own.node || parent == nullptr || parent->captures() ? own : parent->resolve(parts);
    };
    OuterScope around(resolve, plans_, true);
    around.columns = &rows.columns;
    const Scoped inside(outer_, &around);
    const Scoped lifting(lifts_aggregates, false);
    right = relation(written.right);
    join.parameters = around.parameters_of(*right.plan);
  } else {
    right = relation(written.right);
  }

  for (const auto& [side, is_padded] :
       {std::pair(&rows, keeps_unmatched_right(join.type)),
        std::pair(&right, join.type != JoinType::inner && join.type != JoinType::right)}) {
    if (!is_padded) continue;
    refuse_recursion(*side->plan, "this side of an outer, semi or anti join");
    if (!is_correlated(*side->plan)) continue;
    throw unsupported_subquery("ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
                               "This side of an outer, semi or anti join cannot read the query around it.", {});
  }

  ColumnBindings columns;
  std::vector<Assignment> merged;
  if (written.condition) {
    join_on(rows, right, join, *written.condition);
  } else {
    const std::vector<std::string> names =
        written.is_natural ? shared_names(rows, right, binder_.settings) : written.using_names;
    columns = join_using(*this, rows, right, names, join, merged, written.span);
  }
  std::ranges::move(rows.columns, std::back_inserter(columns));
  if (gives_right_columns(join.type)) std::ranges::move(right.columns, std::back_inserter(columns));

  // A subquery that reads both sides filters the pairs.
  const auto late = std::ranges::stable_partition(join.conditions,
                                                  [this](const NodePtr& condition) { return !needs_join(*condition); });
  const Conditions after(late.begin(), late.end());
  join.conditions.erase(late.begin(), late.end());
  rows = {make_project(make_plan(std::move(join), {rows.plan, right.plan}), std::move(merged)), std::move(columns)};
  filter(rows.plan, after);
} catch (const Error& error) {
  throw error.at(written.span);
}

[[gnu::noinline]] void QueryBinder::join_on(Relation& left, Relation& right, logical::Join& join,
                                            const ast::Expression& condition) {
  ColumnBindings both = left.columns;
  both.append_range(right.columns);
  const ColumnSet right_columns = set_of(columns_of(*right.plan));
  std::array<JoinedSubqueries, 2> joined;
  // A subquery is joined to the side that it reads.
  const auto join_to_side = [&](const NodePtr& node) -> NodePtr {
    const PendingSubquery* subquery = pending(node->meaning() == Meaning::negation ? *node->arguments.front() : *node);
    if (subquery == nullptr) return node->has_subquery ? nullptr : node;
    if (subquery->form == ast::Subquery::Form::scalar) refuse_joined_subquery(*node, "ON");
    if (!reads_any(node, right_columns)) return join_subqueries(left.plan, node, joined[0]);
    if (reads_only(node, right_columns)) return join_subqueries(right.plan, node, joined[1]);
    if (join.type == JoinType::inner && subquery->parameters.empty()) return node;
    throw unsupported_subquery("UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
                               "A subquery in ON may read only one side of the join.", node->span);
  };
  // GCC 16 would leak the braced list if this threw in the loop's own header.
  const Conditions parts = bind_conditions(condition, scope({std::move(both)}));
  for (const NodePtr& part : parts) {
    refuse_relational(*part, "ON");
    if (!part->type.is(Kind::boolean)) {
      throw Error("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE",
                  fmt::format("The condition of a join must be a BOOLEAN, not {}.", part->type.to_sql()),
                  condition.span);
    }
    if (is_volatile(part)) {
      throw Error("INVALID_NON_DETERMINISTIC_EXPRESSIONS",
                  "The condition of a join must give the same value each time.", condition.span);
    }
    join.conditions.push_back(rewrite(part, join_to_side));
  }
}

}  // namespace iskra::inline bind
