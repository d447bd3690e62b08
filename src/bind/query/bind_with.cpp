// WITH, and WITH RECURSIVE.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/names.h"
#include "bind/query/query_binder.h"
#include "types/coercion.h"

namespace iskra::inline bind {
namespace {

void check_names(std::span<const ast::NamedQuery> queries) {
  std::vector<std::string> names;
  for (const ast::NamedQuery& query : queries) names.push_back(ascii_lower(query.name));
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    throw Error("DUPLICATED_CTE_NAMES", fmt::format("WITH defines `{}` more than once.", *twice));
  }
}

std::vector<std::string> names_of(Relation rows, const ast::NamedQuery& definition) {
  rename(rows.columns, definition.column_names, "ASSIGNMENT_ARITY_MISMATCH");
  std::vector<std::string> names;
  for (const ColumnBinding& column : rows.columns) names.push_back(column.name);
  return names;
}

/// The query within any parentheses.
const ast::Query& unwrapped(const ast::Query& query) {
  const auto* inner = std::get_if<ast::QueryPtr>(&query.body);
  return inner != nullptr && query.with.empty() && query.clauses.is_empty() ? unwrapped(**inner) : query;
}

/// A round must fit the columns of the first.
Query in_types_of(QueryBinder& query, const Relation& round, const Columns& anchor, const Span& span) {
  if (round.columns.size() != anchor.size()) {
    throw Error("NUM_COLUMNS_MISMATCH",
                fmt::format("The sides of UNION ALL have {} and {} columns.", anchor.size(), round.columns.size()),
                span);
  }
  std::vector<Assignment> casts;
  Columns output;
  for (const ColumnBinding& column : round.columns) {
    const std::array types{anchor[output.size()]->type, column.node->type};
    if (!types[0].same_shape(types[1]) && wider_type(types, query.binder().settings.mode) != types[0]) {
      throw Error("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                  fmt::format("Column {} starts as {}, but the recursion gives {}. Cast the first to that.",
                              output.size() + 1, types[0].to_sql(), types[1].to_sql()),
                  span);
    }
    output.push_back(
        query.plans().column_for(query.binder().cast(column.node, types[0], CastStyle::by_mode, span), casts));
  }
  return {make_project(round.plan, std::move(casts)), output};
}

}  // namespace

[[gnu::noinline]] void QueryBinder::define(const ast::Query& query) {
  check_names(query.with);
  for (const ast::NamedQuery& definition : query.with) {
    const Relation rows = query.is_recursive ? recursive(definition) : this->query(*definition.query);
    common_queries_.push_back({&definition, plans_.add_common_table({rows.plan, rows.output()}),
                               names_of(rows, definition), is_correlated(*rows.plan) ? outer_ : nullptr});
  }
}

Relation QueryBinder::recursive(const ast::NamedQuery& definition) {
  const std::size_t own = common_queries_.size();
  common_queries_.push_back({&definition});
  const ast::Query& whole = unwrapped(*definition.query);
  const auto* operation = std::get_if<ast::SetOperation>(&whole.body);
  if (operation == nullptr || operation->links.back().op != ast::SetOperation::Operator::union_ ||
      !whole.clauses.is_empty()) {
    Relation rows = query(whole);
    common_queries_.resize(own);
    return rows;
  }

  define(whole);
  const std::span links = operation->links;
  Relation rows = set_operation(query(*operation->first), links.first(links.size() - 1), whole.span);
  const Columns anchor = rows.output();
  const Index table = plans_.add_common_table({nullptr, anchor});
  common_queries_[own] = {&definition, table, names_of(rows, definition)};
  std::vector<Index> open = open_recursions_;
  open.push_back(table);
  const Scoped opened(open_recursions_, std::move(open));
  const Relation step = query(*links.back().operand);
  if (!common_queries_[own].is_read) {
    rows = set_operation(std::move(rows), links.last(1), whole.span);
  } else if (!links.back().all) {
    throw Error("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "A recursive query takes UNION ALL, not UNION.", whole.span);
  } else {
    const Query round = in_types_of(*this, step, anchor, whole.span);
    const logical::Recursion recursion{{plans_.new_columns_like(anchor), {anchor, round.output}},
                                       table,
                                       definition.most_levels.value_or(binder_.settings.recursion_levels),
                                       binder_.settings.recursion_rows};
    rows.plan = make_plan(recursion, {rows.plan, round.plan});
    for (std::size_t i = 0; i < anchor.size(); ++i) rows.columns[i].node = recursion.rounds.columns[i];
  }
  common_queries_.resize(own);
  return rows;
}

std::optional<Relation> QueryBinder::common_query(const std::string& name) {
  for (CommonQuery& common : common_queries_ | std::views::drop(first_common_query_) | std::views::reverse) {
    if (!binder_.settings.names_match(common.definition->name, name)) continue;
    if (!common.table) {
      throw Error("INVALID_RECURSIVE_CTE",
                  fmt::format("`{}` may read itself only after the UNION ALL that is its whole query.", name));
    }
    common.is_read = true;
    if (common.outer != nullptr && common.outer != outer_) {
      throw not_implemented("a WITH query that reads an outer column, from a further subquery");
    }
    // One that reads an outer column has other rows for each outer row, so it cannot be shared.
    const Query rows = common.outer != nullptr ? plans_.copy(plans_.common_tables[*common.table])
                                               : plans_.scan_common_table(*common.table);
    Relation relation{rows.plan};
    for (const NodePtr& column : rows.output)
      relation.columns.push_back({{}, common.names[relation.columns.size()], column});
    return relation;
  }
  return std::nullopt;
}

void QueryBinder::refuse_recursion(const Plan& plan, std::string_view place) const {
  if (open_recursions_.empty()) return;
  for_each_operator(plan, [&](const Plan& part) {
    const auto* scan = part.as<logical::CommonScan>();
    if (scan == nullptr || scan->table != open_recursions_.back()) return;
    throw Error("INVALID_RECURSIVE_REFERENCE.PLACE", fmt::format("A recursive query cannot read itself in {}.", place));
  });
}

}  // namespace iskra::inline bind
