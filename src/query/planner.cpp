// Whole queries: WITH, views, LIMIT, and the steps that several clauses make.
#include "query/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/names.h"
#include "expr/generator.h"
#include "expr/program.h"
#include "vector/hash_table.h"

namespace iskra::inline query {
namespace {

void check_names(std::span<const ast::NamedQuery> queries) {
  std::vector<std::string> names;
  for (const ast::NamedQuery& query : queries) names.push_back(ascii_lower(query.name));
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    throw Error("DUPLICATED_CTE_NAMES", fmt::format("WITH defines `{}` more than once.", *twice));
  }
}

[[noreturn]] void refuse_nesting(int limit) {
  throw Error("LIMIT_EXCEEDED.NESTING",
              fmt::format("Queries and views nest deeper than {} levels (Limits::nesting).", limit));
}

Index row_count(Planner& planner, const ast::Expression& expression, const Scope& scope) {
  const auto refuse = [&](std::string_view reason) {
    return Error(fmt::format("INVALID_LIMIT_LIKE_EXPRESSION.{}", reason),
                 "LIMIT and OFFSET take a constant INT that is not negative.", expression.span);
  };
  NodePtr count = planner.binder().bind(expression, scope);
  if (!count->is_foldable()) throw refuse("IS_UNFOLDABLE");
  if (!count->type.is(Kind::int32)) throw refuse("DATA_TYPE");
  count = compute_constant(count, planner.context());
  if (count->is_null()) throw refuse("IS_NULL");
  if (count->constant().as<Index>() < 0) throw refuse("IS_NEGATIVE");
  return count->constant().as<Index>();
}

/// The SELECT that a query is, within any parentheses, unless other clauses stand between.
const ast::Select* plain_select(const ast::Query& outer) {
  const ast::Query* query = &outer;
  while (const auto* inner = std::get_if<ast::QueryPtr>(&query->body)) {
    query = inner->get();
    if (!query->with.empty() || !query->order_by.empty() || query->limit || query->offset) return nullptr;
  }
  return std::get_if<ast::Select>(&query->body);
}

const ast::Select& select_all() {
  static const ast::Select select{.items = {std::make_shared<const ast::Expression>(ast::Expression{ast::Star()})}};
  return select;
}

}  // namespace

Schema Relation::schema() const {
  Schema schema;
  for (const ColumnBinding& column : columns) schema.push_back({column.name, column.node->type});
  return schema;
}

const Function* Planner::Names::find_function(std::string_view name) const { return catalog_.find_function(name); }

const ast::CreateFunction* Planner::Names::find_sql_function(std::string_view name) const {
  return catalog_.find_sql_function(name);
}

NodePtr Planner::Names::find_variable(std::string_view name) const { return catalog_.find_variable(name); }

NodePtr Planner::Names::find_parameter(std::string_view name) const {
  const auto found =
      std::ranges::find_if(parameters_, [name](const auto& entry) { return same_name(entry.first, name); });
  return found == parameters_.end() ? nullptr : found->second;
}

Planner::Planner(const Catalog& catalog, const Parameters& parameters, QueryContext& context, bool folds)
    : catalog_(catalog), names_(catalog, parameters), settings_(catalog.settings), binder_(settings_, context, names_) {
  binder_.folds = folds;
  binder_.complete_call = [this](const ast::Call& call, Bound plain, const Binder::BindPart& bind) {
    return complete_call(call, std::move(plain), bind);
  };
}

Relation Planner::query(const ast::Query& query) {
  const Scoped level(depth_, depth_ + 1);
  if (const int limit = context().options().limits.nesting; depth_ > limit + 1) refuse_nesting(limit);
  check_names(query.with);
  std::vector<bool> used(query.with.size());
  const With with{query.with, &used, with_};
  const Scoped visible(with_, query.with.empty() ? with_ : &with);
  Relation rows = body(query);
  if (query.limit || query.offset) add_limit(rows, query);
  // A query that nothing reads must still make sense.
  for (std::size_t i = used.size(); i-- > 0;) {
    if (!used[i]) common_table(with, i);
  }
  return rows;
}

Relation Planner::body(const ast::Query& query) {
  const ast::Select* select = plain_select(query);
  const auto* operation = std::get_if<ast::SetOperation>(&query.body);
  Relation rows = select != nullptr      ? from(*select)
                  : operation != nullptr ? set_operation(*operation, query.span)
                                         : this->query(*std::get<ast::QueryPtr>(query.body));
  if (select != nullptr || !query.order_by.empty()) {
    plan_select(*this, rows, select != nullptr ? *select : select_all(), query.order_by);
  }
  return rows;
}

void Planner::add_limit(Relation& relation, const ast::Query& query) {
  const Scope scope{relation.columns};
  Limit limit;
  if (query.offset) limit.offset = row_count(*this, *query.offset, scope);
  if (query.limit) limit.count = row_count(*this, *query.limit, scope);
  if (limit.count > std::numeric_limits<Index>::max() - limit.offset) {
    throw Error("SUM_OF_LIMIT_AND_OFFSET_EXCEEDS_MAX_INT", "LIMIT plus OFFSET must fit an INT.", query.span);
  }
  relation.plan.steps.push_back({limit});
}

Relation Planner::expand(const ast::Query& query, const With* with) {
  // Queries that each read the one before twice stand for exponentially much text.
  constexpr std::size_t least_bytes = 1024;
  constexpr std::size_t statements = 8;
  expanded_bytes_ += std::max(least_bytes, query.span.end - query.span.begin);
  if (expanded_bytes_ / statements > std::max(context().options().limits.statement_size, Limits().statement_size)) {
    throw Error("LIMIT_EXCEEDED.STATEMENT_SIZE",
                "The views and WITH queries that this reads expand to too much text (Limits::statement_size).");
  }
  const Scoped visible(with_, with);
  return this->query(query);
}

Relation Planner::common_table(const With& with, std::size_t position) {
  (*with.used)[position] = true;
  const ast::NamedQuery& definition = with.queries[position];
  const With earlier{with.queries.first(position), with.used, with.outer};
  Relation rows = expand(*definition.query, &earlier);
  rename(rows.columns, definition.column_names, "ASSIGNMENT_ARITY_MISMATCH");
  return rows;
}

Relation Planner::view(const View& view) {
  const ast::NamedQuery& definition = view.definition;
  std::string name = ascii_lower(definition.name);
  if (std::ranges::count(open_views_, name) != 0) {
    throw Error("RECURSIVE_VIEW", fmt::format("The view `{}` would read itself.", name));
  }
  open_views_.push_back(std::move(name));
  const Scoped settings(settings_, view.settings);
  Relation rows = expand(*definition.query, nullptr);
  open_views_.pop_back();
  rename(rows.columns, definition.column_names,
         definition.column_names.size() > rows.columns.size()
             ? "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
             : "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS");
  return rows;
}

NodePtr Planner::bind_alone(const ast::Expression& expression, const Scope& constants) {
  NodePtr node = binder_.bind(expression, constants);
  refuse_relational(*node, "this statement");
  return node;
}

NodePtr Planner::column_for(const NodePtr& value, std::vector<Step>& steps) {
  if (is_column(*value)) return value;
  NodePtr column = new_column({value->name, value->type});
  steps.push_back({Compute{column, value}});
  return column;
}

NodePtr Planner::key_for(const NodePtr& value, std::vector<Step>& steps) {
  if (!has_many_forms(value->type)) return column_for(value, steps);
  const auto kernel = [](Call& call) { return normal_form(call.arena(), call[0], call.type()); };
  return column_for(make_call("normal form", value->type, {value}, kernel, {.infallible = true}), steps);
}

std::vector<ColumnBinding> Planner::generate(const NodePtr& generator, std::span<const std::string> names, bool outer,
                                             std::vector<Step>& steps) {
  Generate step{.array = column_for(generator->arguments.front(), steps),
                .outer = outer || generator->as<GeneratorCall>()->outer};
  std::vector<ColumnBinding> columns;
  for (const Field& field : generator->type.element().fields()) {
    step.fields.push_back(new_column(field));
    columns.push_back({"", field.name, step.fields.back()});
  }
  steps.push_back({std::move(step)});
  try {
    rename(columns, names, "UDTF_ALIAS_NUMBER_MISMATCH");
  } catch (const Error& error) {
    throw error.at(generator->span);
  }
  return columns;
}

void Planner::make_distinct(Relation& relation, const Span& span) {
  Group group;
  for (ColumnBinding& column : relation.columns) {
    if (column.node->type.contains(Kind::map)) {
      throw Error("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
                  fmt::format("DISTINCT and set operators take no maps, as `{}` has.", column.name), span);
    }
    column.node = key_for(column.node, relation.plan.steps);
    group.keys.push_back(column.node);
  }
  relation.plan.steps.push_back({std::move(group)});
}

void rename(std::vector<ColumnBinding>& columns, std::span<const std::string> names, std::string_view condition) {
  if (!names.empty() && names.size() != columns.size()) {
    throw Error(condition, fmt::format("The number of names, {}, is not the number of columns, {}.", names.size(),
                                       columns.size()));
  }
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
}

}  // namespace iskra::inline query
