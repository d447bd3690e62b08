// Whole queries: their bodies, LIMIT, and views.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/names.h"
#include "bind/keys.h"
#include "bind/query/query_binder.h"
#include "expr/program.h"
#include "types/coercion.h"

namespace iskra::inline bind {
namespace {

[[noreturn]] void refuse_nesting(int limit) {
  throw Error("LIMIT_EXCEEDED.NESTING",
              fmt::format("Queries and views nest deeper than {} levels (Limits::nesting).", limit));
}

Index row_count(Binder& binder, const ast::Expression& expression, const Scope& scope) {
  const auto refuse = [&](std::string_view reason) {
    return Error(fmt::format("INVALID_LIMIT_LIKE_EXPRESSION.{}", reason),
                 "LIMIT and OFFSET take a constant INT that is not negative.", expression.span);
  };
  NodePtr count = binder.bind(expression, scope);
  if (!count->is_foldable()) throw refuse("IS_UNFOLDABLE");
  if (!count->type.is(Kind::int32)) throw refuse("DATA_TYPE");
  count = compute_constant(count, binder.context());
  if (count->is_null()) throw refuse("IS_NULL");
  if (count->constant().as<Index>() < 0) throw refuse("IS_NEGATIVE");
  return count->constant().as<Index>();
}

/// The SELECT that a query is, within any parentheses, unless other clauses stand between.
const ast::Select* plain_select(const ast::Query& outer) {
  const ast::Query* query = &outer;
  while (const auto* inner = std::get_if<ast::QueryPtr>(&query->body)) {
    query = inner->get();
    if (!query->with.empty() || !query->clauses.is_empty()) return nullptr;
  }
  return std::get_if<ast::Select>(&query->body);
}

/// The columns that a view had when it was made, found by their names among those that its query gives now.
[[gnu::noinline]] void restore_columns(QueryBinder& query, Relation& rows, const View& view) {
  ColumnBindings columns;
  std::vector<Assignment> casts;
  for (auto stored = view.columns.begin(); stored != view.columns.end(); ++stored) {
    const auto has_name = [&](const auto& column) { return same_name(column.name, stored->name); };
    ColumnBindings found;
    std::ranges::copy_if(rows.columns, std::back_inserter(found), has_name);
    if (std::ssize(found) != std::ranges::count_if(view.columns, has_name)) {
      throw Error(
          "INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
          fmt::format(
              "The query of the view `{}` no longer gives just the column `{}` that it did. Create the view again.",
              view.definition.name, stored->name));
    }
    const NodePtr& value = found[std::count_if(view.columns.begin(), stored, has_name)].node;
    if (!can_up_cast(value->type, stored->type)) {
      throw Error(
          "CANNOT_UP_CAST_DATATYPE",
          fmt::format("The column `{}` of the view `{}` is {}, but its query now gives {}. Create the view again.",
                      stored->name, view.definition.name, stored->type.to_sql(), value->type.to_sql()));
    }
    const NodePtr cast = query.binder().cast(value, stored->type, CastStyle::by_mode, view.definition.query->span);
    columns.push_back({{}, stored->name, query.plans().column_for(cast, casts)});
  }
  rows = {make_project(rows.plan, std::move(casts)), std::move(columns)};
}

}  // namespace

const ast::Select& select_everything() {
  static const ast::Select select{.items = {std::make_shared<const ast::Expression>(ast::Expression{ast::Star()})}};
  return select;
}

Columns Relation::output() const {
  Columns nodes;
  for (const ColumnBinding& column : columns) {
    if (!column.is_hidden) nodes.push_back(column.node);
  }
  return nodes;
}

Schema Relation::schema() const {
  Schema schema;
  for (const ColumnBinding& column : columns) {
    if (!column.is_hidden) schema.push_back({column.name, column.node->type});
  }
  return schema;
}

void Relation::drop_hidden() {
  std::erase_if(columns, [](const ColumnBinding& column) { return column.is_hidden; });
}

void Relation::qualify(const std::vector<std::string>& qualifier) {
  std::erase_if(columns, [](const ColumnBinding& column) { return column.is_hidden && !column.is_metadata; });
  for (ColumnBinding& column : columns) column.qualifier = qualifier;
}

QueryBinder::QueryBinder(const Catalog& catalog, const Parameters& parameters, QueryContext& context, bool folds)
    : binder_(catalog, context, &parameters),
      plans_(context, [this](std::string_view function, const std::vector<NodePtr>& arguments) {
        return binder_.call(function, arguments);
      }) {
  binder_.folds = folds;
  binder_.query = this;
}

Relation QueryBinder::query(const ast::Query& query) {
  const Scoped level(depth_, depth_ + 1);
  if (const int limit = context().options().limits.nesting; depth_ > limit + 1) refuse_nesting(limit);
  // After an error, the binder may go on, as it does to try another meaning of a name.
  struct Leave {
    QueryBinder& binder;
    std::size_t common_queries;

    ~Leave() { binder.common_queries_.resize(common_queries); }
  } const leave{*this, common_queries_.size()};
  if (!query.with.empty()) define(query);
  const auto own_windows = use_windows(query.clauses.windows);
  Relation rows = body(query);
  add_limit(rows, query.clauses, query.span);
  rows.drop_hidden();
  return rows;
}

Relation QueryBinder::body(const ast::Query& query) {
  if (const ast::Select* select = plain_select(query)) {
    const auto own_windows = use_windows(select->windows);
    Relation rows = select->from ? from(*select->from) : Relation{one_row()};
    bind_select(*this, rows, *select, query.clauses);
    return rows;
  }
  const auto* operation = std::get_if<ast::SetOperation>(&query.body);
  const auto* steps = std::get_if<ast::Pipe>(&query.body);
  Relation rows = operation != nullptr ? set_operation(this->query(*operation->first), operation->links, query.span)
                  : steps != nullptr   ? pipe(*steps, query.span)
                                       : this->query(*std::get<ast::QueryPtr>(query.body));
  if (query.clauses.sorts()) bind_select(*this, rows, select_everything(), query.clauses);
  return rows;
}

void QueryBinder::organize(Relation& relation, const ast::Organization& clauses, const Span& span) {
  if (clauses.sorts()) {
    Relation sorted = relation;
    bind_select(*this, sorted, select_everything(), clauses);
    relation.plan = sorted.plan;
  }
  add_limit(relation, clauses, span);
}

[[gnu::noinline]] void QueryBinder::add_limit(Relation& relation, const ast::Organization& clauses, const Span& span) {
  if (!clauses.limit && !clauses.offset) return;
  const Scope names = scope({relation.columns});
  logical::Limit limit;
  if (clauses.offset) limit.offset = row_count(binder_, *clauses.offset, names);
  if (clauses.limit) limit.count = row_count(binder_, *clauses.limit, names);
  if (limit.count > std::numeric_limits<Index>::max() - limit.offset) {
    throw Error("SUM_OF_LIMIT_AND_OFFSET_EXCEEDS_MAX_INT", "LIMIT plus OFFSET must fit an INT.", span);
  }
  relation.plan = make_plan(limit, {relation.plan});
}

void QueryBinder::count_expansion(const Span& span) {
  // Views that each read the one before twice stand for exponentially much text.
  constexpr std::size_t least_bytes = 1024;
  constexpr std::size_t statements = 8;
  expanded_bytes_ += std::max(least_bytes, span.end - span.begin);
  if (expanded_bytes_ / statements > std::max(context().options().limits.statement_size, Limits().statement_size)) {
    throw Error("LIMIT_EXCEEDED.STATEMENT_SIZE",
                "The views and subqueries that this reads expand to too much text (Limits::statement_size).");
  }
}

Relation QueryBinder::nested_query(const ast::Query& query, OuterScope* outer) {
  count_expansion(query.span);
  const Scoped around(outer_, outer);
  const Scoped own_aggregates(aggregate_scope, nullptr);
  const Scoped lifting(lifts_aggregates, false);
  const Scoped own_calls(binder_.sql_function_calls, 0);

  return this->query(query);
}

Relation QueryBinder::view(const ObjectName& name, const View& view, bool is_new) {
  const ast::NamedQuery& definition = view.definition;
  std::vector<ObjectName> open_views = open_views_;
  open_views.push_back(name);
  if (std::ranges::contains(open_views_, open_views.back())) {
    throw Error("RECURSIVE_VIEW", fmt::format("The view `{}` would read itself.", definition.name));
  }
  const Scoped opened(open_views_, std::move(open_views));
  std::optional<Binder::Within> within;
  if (!is_new) within.emplace(binder_, view.origin);
  const auto hidden = hide_common_queries();
  const Scoped own_windows(windows, {});
  Relation rows = nested_query(*definition.query, nullptr);
  if (!view.columns.empty() && view.columns != rows.schema()) restore_columns(*this, rows, view);
  return rows;
}

NodePtr QueryBinder::bind_alone(const ast::Expression& expression, ColumnBindings constants) {
  NodePtr node = binder_.bind(expression, scope({std::move(constants)}));
  refuse_relational(*node, "this statement");
  return node;
}

Conditions QueryBinder::bind_conditions(const ast::Expression& condition, const Scope& scope) {
  const auto* chain = condition.as<ast::Chain>();
  const auto is_and = [](const ast::Chain::Link& link) { return link.function == "and"; };
  if (chain == nullptr || !std::ranges::all_of(chain->links, is_and)) return {binder_.bind(condition, scope)};
  Conditions conditions = bind_conditions(*chain->first, scope);
  for (const ast::Chain::Link& link : chain->links)
    std::ranges::move(bind_conditions(*link.operand, scope), std::back_inserter(conditions));
  for (NodePtr& part : conditions) {
    if (!part->type.is(Kind::boolean)) part = binder_.call("and", {{part}, {make_literal(true)}}, condition.span);
  }
  return conditions;
}

void QueryBinder::make_distinct(Relation& relation, const Span& span) {
  relation.drop_hidden();
  logical::Aggregate groups;
  std::vector<Assignment> keys;
  for (ColumnBinding& column : relation.columns) {
    if (column.node->type.contains(Kind::map)) {
      throw Error("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
                  fmt::format("DISTINCT and set operators take no maps, as `{}` has.", column.name), span);
    }
    if (column.node->type.contains(Kind::variant)) {
      throw Error("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE",
                  fmt::format("DISTINCT and set operators take no VARIANT, as `{}` has.", column.name), span);
    }
    groups.keys.push_back(group_key(column.node, plans_, keys));
    const bool is_collated = column.node->type.has_collation();
    if (is_collated) groups.calls.push_back(first_in_group(plans_.column_for(column.node, keys), plans_));
    column.node = is_collated ? groups.calls.back().column : groups.keys.back();
  }
  relation.plan = make_plan(std::move(groups), {make_project(relation.plan, std::move(keys))});
}

}  // namespace iskra::inline bind
