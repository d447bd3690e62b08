// Subqueries in expressions. One that gives a single value and reads no outer column stays in its expression. Any other
// becomes a join below the operator that holds the expression.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bind/query/query_binder.h"
#include "expr/collation.h"
#include "types/coercion.h"

namespace iskra::inline bind {
namespace {

using Form = ast::Subquery::Form;

/// Casts the operands of IN and the columns of its subquery to their common types.
void unify_operands(QueryBinder& query, std::vector<Bound>& operands, Query& rows, const Span& span) {
  if (operands.size() != rows.output.size()) {
    throw Error("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
                fmt::format("IN has {} values on its left, but its subquery gives {} columns.", operands.size(),
                            rows.output.size()),
                span);
  }
  std::vector<Assignment> casts;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    std::array types{operands[i].node->type, rows.output[i]->type};
    if (types[0].is(Kind::string) && types[1].is(Kind::string) && types[0] != types[1]) {
      // The subquery's column is as firm as any column.
      const CollationStrength strength = collation_strength_of(operands[i]);
      if (strength != CollationStrength::implicit)
        types.fill(Type(types[strength == CollationStrength::stated ? 0 : 1]));
    }
    const auto type = types[0].same_shape(types[1]) ? types[0] : wider_type(types, query.binder().settings.mode);
    if (!type) {
      throw Error("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH",
                  fmt::format("IN cannot compare {} with {}.", types[0].to_sql(), types[1].to_sql()), span);
    }
    if (!type->is_orderable()) {
      throw Error("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
                  fmt::format("IN cannot compare {} values.", type->to_sql()), span);
    }
    const auto key_of = [&](const NodePtr& value) {
      return collation_key(query.binder().cast(value, *type, CastStyle::by_mode, span));
    };
    operands[i].node = key_of(operands[i].node);
    rows.output[i] = query.plans().column_for(key_of(rows.output[i]), casts);
  }
  rows.plan = make_project(rows.plan, std::move(casts));
}

std::string display_of(Form form, std::span<const Bound> operands, const OuterScope& around) {
  const std::string outer = fmt::format("{}", fmt::join(around.references, ", "));
  if (form != Form::in) return fmt::format("{}({})", form == Form::scalar ? "scalarsubquery" : "exists", outer);
  if (operands.size() == 1) return fmt::format("({} IN (listquery({})))", operands[0].display, outer);
  std::vector<std::string> fields;
  for (const Bound& operand : operands) fields.push_back(fmt::format("{0}, {0}", operand.display));
  return fmt::format("(named_struct({}) IN (listquery({})))", fmt::join(fields, ", "), outer);
}

bool is_false(const NodePtr& node) {
  return node->type.is(Kind::boolean) && node->is_constant() && !node->is_null() && !node->constant().as<bool>();
}

}  // namespace

Bound QueryBinder::bind_subquery(const ast::Subquery& subquery, std::vector<Bound> operands, OuterScope& around,
                                 const Span& span) {
  const Relation relation = nested_query(*subquery.query, &around);
  Query rows{relation.plan, relation.output()};
  const std::vector<Assignment> parameters = around.parameters_of(*rows.plan);
  const std::string display = display_of(subquery.form, operands, around);
  if (subquery.form == Form::scalar && rows.output.size() != 1) {
    throw Error("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                fmt::format("A subquery that stands for one value must give one column, not {}.", rows.output.size()),
                span);
  }
  if (subquery.form == Form::in) unify_operands(*this, operands, rows, span);

  // Two subqueries of the same text and arguments are the same.
  Node node{.type = subquery.form == Form::scalar ? rows.output.front()->type : Kind::boolean,
            .name = fmt::format("subquery {}", span.source->substr(span.begin, span.end - span.begin)),
            .span = span};
  for (const Bound& operand : operands) node.arguments.push_back(operand.node);
  PendingSubquery joined{subquery.form};
  for (const auto& [parameter, value] : parameters) {
    node.arguments.push_back(value);
    joined.parameters.push_back(parameter);
  }
  if (node.arguments.empty()) {
    // A second row is an error, and the first settles EXISTS.
    const bool tests = subquery.form == Form::exists;
    rows.plan = make_plan(logical::Limit{0, tests ? 1 : 2}, {rows.plan});
    if (tests) rows.output = {plans_.new_column({"exists", Kind::boolean})};
    if (tests) rows.plan = make_project(rows.plan, {{rows.output.front(), make_literal(true)}});
  }
  const Index table = plans_.add_common_table(std::move(rows));
  node.form = Subquery{table};
  pending_.emplace(table, std::move(joined));
  const NodePtr result = finish(std::move(node));
  return {subquery.form == Form::exists && result->arguments.empty() ? binder_.call("isnotnull", {result}) : result,
          display};
}

const QueryBinder::PendingSubquery* QueryBinder::pending(const Node& node) const {
  const auto* subquery = node.as<Subquery>();
  return subquery == nullptr || node.arguments.empty() ? nullptr : &pending_.at(subquery->table);
}

bool QueryBinder::needs_join(const Node& expression) const {
  const auto needs = [this](const NodePtr& argument) { return needs_join(*argument); };
  return expression.has_subquery &&
         (pending(expression) != nullptr || std::ranges::any_of(expression.arguments, needs));
}

NodePtr QueryBinder::join_subquery(PlanPtr& plan, const Node& subquery, JoinType type, bool is_negated) {
  const Index table = subquery.as<Subquery>()->table;
  PendingSubquery& own = pending_.at(table);
  const std::size_t operand_count = subquery.arguments.size() - own.parameters.size();
  Query rows = plans_.common_tables[table];
  Columns parameters = own.parameters;
  // An alias can bring one subquery to several places, but a tree defines each column once.
  if (std::exchange(own.is_joined, true)) {
    parameters = plans_.new_columns_like(parameters);
    rows = plans_.copy(rows, substitution_of(own.parameters, parameters));
  }
  logical::Join join{type};
  for (std::size_t i = 0; i < parameters.size(); ++i)
    join.parameters.push_back({parameters[i], subquery.arguments[operand_count + i]});
  std::vector<Assignment> operands;
  for (std::size_t i = 0; i < operand_count; ++i) {
    const NodePtr equality =
        binder_.call("=", {{plans_.column_for(subquery.arguments[i], operands)}, {rows.output[i]}}, subquery.span);
    (is_negated ? join.membership : join.conditions).push_back(equality);
  }
  if (type == JoinType::mark) join.mark = plans_.new_column({"exists", Kind::boolean});
  const NodePtr result = type == JoinType::single ? rows.output.front() : join.mark;
  plan = make_plan(std::move(join), {make_project(plan, std::move(operands)), rows.plan});
  return result;
}

NodePtr QueryBinder::join_subqueries(PlanPtr& plan, const NodePtr& expression, JoinedSubqueries& joined,
                                     bool is_negated) {
  if (!expression->has_subquery) return expression;
  // Spark's IN is never NULL. Where only a NULL might match, it is false, but true under NOT.
  const Meaning meaning = expression->meaning();
  const bool keeps_sense = meaning == Meaning::conjunction || meaning == Meaning::disjunction;
  const bool negates = meaning == Meaning::negation ||
                       (meaning == Meaning::equal && std::ranges::any_of(expression->arguments, is_false));
  const bool negates_arguments = negates ? !is_negated : keeps_sense && is_negated;
  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : expression->arguments)
    arguments.push_back(join_subqueries(plan, argument, joined, negates_arguments));
  NodePtr node = with_arguments(*expression, std::move(arguments));
  const PendingSubquery* subquery = pending(*node);
  if (subquery == nullptr) return node;
  ExpressionMap& known = joined[is_negated ? 1 : 0];
  if (NodePtr column = known.find(*node)) return column;
  return known.add(
      node, join_subquery(plan, *node, subquery->form == Form::scalar ? JoinType::single : JoinType::mark, is_negated));
}

void QueryBinder::project(PlanPtr& plan, const std::vector<Assignment>& assignments) {
  JoinedSubqueries joined;
  std::vector<Assignment> waiting;
  for (const auto& [column, value] : assignments) {
    if (needs_join(*value)) plan = make_project(plan, std::exchange(waiting, {}));
    waiting.push_back({column, join_subqueries(plan, value, joined)});
  }
  plan = make_project(plan, std::move(waiting));
}

void QueryBinder::filter(PlanPtr& plan, const Conditions& conditions) {
  // As in Spark, the plain conditions come first, so the subqueries see fewer rows.
  Conditions plain;
  Conditions later;
  for (const NodePtr& condition : conditions) {
    for (const NodePtr& part : split(condition, Meaning::conjunction))
      (needs_join(*part) ? later : plain).push_back(part);
  }
  plan = make_filter(plan, std::move(plain));
  JoinedSubqueries joined;
  for (const NodePtr& condition : later) {
    const bool is_negated = condition->meaning() == Meaning::negation;
    const NodePtr& test = is_negated ? condition->arguments.front() : condition;
    const PendingSubquery* subquery = pending(*test);
    // NOT IN is no anti join, since a NULL makes it unknown.
    const bool only_keeps_rows =
        subquery != nullptr && (subquery->form == Form::exists || (subquery->form == Form::in && !is_negated));
    if (only_keeps_rows &&
        std::ranges::none_of(test->arguments, [this](const NodePtr& argument) { return needs_join(*argument); })) {
      join_subquery(plan, *test, is_negated ? JoinType::anti : JoinType::semi, false);
    } else {
      const NodePtr value = join_subqueries(plan, condition, joined);
      plan = make_filter(plan, {value});
    }
  }
}

void QueryBinder::refuse_correlation(const NodePtr& expression, std::string_view clause, const Span& span) const {
  if (outer_ == nullptr || !outer_->is_read_by(expression)) return;
  throw unsupported_subquery("CORRELATED_REFERENCE",
                             fmt::format("A subquery cannot read the query around it in {}.", clause), span);
}

const Node* QueryBinder::find_correlated_scalar(const Node& expression) const {
  if (!expression.has_subquery) return nullptr;
  if (const PendingSubquery* subquery = pending(expression); subquery != nullptr && subquery->form == Form::scalar)
    return &expression;
  for (const NodePtr& argument : expression.arguments) {
    if (const Node* found = find_correlated_scalar(*argument)) return found;
  }
  return nullptr;
}

void QueryBinder::refuse_joined_subquery(const Node& expression, std::string_view clause) const {
  if (!expression.has_subquery) return;
  for_each_node(expression, [&](const Node& node) {
    const PendingSubquery* subquery = node.is<Subquery>() ? &pending_.at(node.as<Subquery>()->table) : nullptr;
    if (subquery == nullptr || (subquery->form == Form::scalar && node.arguments.empty())) return;
    throw subquery->form == Form::scalar
        ? unsupported_subquery("UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY",
                               fmt::format("A subquery in {} cannot read the query around it.", clause), node.span)
        : unsupported_subquery("UNSUPPORTED_IN_EXISTS_SUBQUERY",
                               fmt::format("IN and EXISTS take no subquery in {}.", clause), node.span);
  });
}

bool QueryBinder::is_correlated(const Plan& plan) const {
  return outer_ != nullptr && any_operand(plan, [this](const NodePtr& operand) { return outer_->is_read_by(operand); });
}

}  // namespace iskra::inline bind
