#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {
namespace {

/// Whether a struct was written as a mere list in parentheses.
const ast::Call* as_list(const ast::Expression& expression) {
  const auto* call = expression.as<ast::Call>();
  return call != nullptr && call->function == "struct" && (*expression.span.source)[expression.span.begin] == '('
             ? call
             : nullptr;
}

ast::GroupingElement key_list(const ast::ExpressionPtr& expression) {
  const ast::Call* list = as_list(*expression);
  return {.keys = list != nullptr ? list->arguments : std::vector{expression}};
}

}  // namespace

ast::QueryPtr AstBuilder::query(SqlParser::QueryContext* query) {
  if (query->change != nullptr) refuse("Expected a query here.", span(query->change));
  auto result = std::make_shared<ast::Query>();
  result->span = span(query);
  result->is_recursive = query->recursive != nullptr;
  for (auto* named : query->named) result->with.push_back(named_query(named, result->is_recursive));
  set_body(*result, query->body);
  set_clauses(result->clauses, query->clauses);
  return result;
}

ast::QueryPtr AstBuilder::nested_query(SqlParser::QueryContext* query) {
  const Level level(depth_);
  descend(query);
  return this->query(query);
}

[[gnu::noinline]] ast::NamedQuery AstBuilder::named_query(SqlParser::NamedQueryContext* named, bool is_recursive) {
  ast::NamedQuery result{name(named->label), names(named->columnNames), nested_query(named->rows)};
  if (named->levels == nullptr) return result;
  expect_words(named->words, {"max", "recursion", "level"});
  if (!is_recursive) throw Error("INVALID_SQL_SYNTAX", "MAX RECURSION LEVEL needs WITH RECURSIVE.", span(named));
  result.most_levels = whole_number(named->levels);
  return result;
}

[[gnu::noinline]] void AstBuilder::set_clauses(ast::Organization& result, SqlParser::OrganizationContext* clauses) {
  const int ways = (clauses->order != nullptr ? 1 : 0) + (clauses->cluster != nullptr ? 1 : 0) +
                   (clauses->sort != nullptr || clauses->distribution != nullptr ? 1 : 0);
  if (ways > 1) {
    throw Error("UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
                "Only SORT BY and DISTRIBUTE BY go together; ORDER BY and CLUSTER BY stand alone.", span(clauses));
  }
  result.order_by = sort_keys(clauses->order != nullptr ? clauses->order : clauses->sort);
  if (clauses->distribution != nullptr) result.distribute_by = expressions(clauses->distribution->members);
  if (clauses->cluster != nullptr) {
    for (ast::ExpressionPtr& key : expressions(clauses->cluster->members)) result.order_by.push_back({std::move(key)});
  }
  result.windows = named_windows(clauses->windows);
  const auto is_all = [&](const Rule* limit) { return limit->start == limit->stop && lower(limit->start) == "all"; };
  if (clauses->limit != nullptr && !is_all(clauses->limit)) result.limit = expression(clauses->limit);
  if (clauses->offset != nullptr) result.offset = expression(clauses->offset);
}

void AstBuilder::set_body(ast::Query& query, SqlParser::QueryBodyContext* body) {
  if (body->primaryQuery != nullptr) return set_body(query, body->primaryQuery);
  // Set operators and pipes that take turns nest to the left.
  if (body->step != nullptr) {
    const Level level(depth_);
    descend(body);
    return set_pipe(query.body.emplace<ast::Pipe>(), body);
  }
  set_operation(query.body.emplace<ast::SetOperation>(), body);
}

void AstBuilder::set_body(ast::Query& query, SqlParser::QueryPrimaryContext* body) {
  if (body->inner != nullptr) {
    query.body = nested_query(body->inner);
  } else if (body->selection != nullptr && body->source == nullptr) {
    set_select(query.body.emplace<ast::Select>(), body->selection);
  } else {
    set_table(query.body.emplace<ast::Select>(), body);
  }
}

[[gnu::noinline]] void AstBuilder::set_table(ast::Select& select, SqlParser::QueryPrimaryContext* body) {
  if (body->table != nullptr) {
    select = everything_in({.form = qualified(body->table), .span = span(body->table)});
  } else if (body->rows != nullptr) {
    ast::Relation rows{.form = values(body->rows), .span = span(body)};
    set_alias(rows, body->as);
    select = everything_in(std::move(rows));
  } else {
    select = {.items = {node(ast::Star{}, span(body))}, .is_implied = true};
    if (body->selection != nullptr) set_select(select = {}, body->selection);
    if (select.from) refuse("This query has its FROM already.", span(body->selection->source));
    select.from = from(body->source);
  }
}

ast::SetOperation::Link AstBuilder::set_link(const Token* word, const Token* quantifier, ast::QueryPtr right) const {
  using enum ast::SetOperation::Operator;
  const auto op = word->getType() == SqlLexer::UNION       ? union_
                  : word->getType() == SqlLexer::INTERSECT ? intersect
                                                           : except;
  return {op, lower(quantifier) == "all", std::move(right)};
}

[[gnu::noinline]] void AstBuilder::set_operation(ast::SetOperation& operation, SqlParser::QueryBodyContext* body) {
  for (; body->right != nullptr; body = body->left)
    operation.links.push_back(set_link(body->op, body->quantifier, operand(body->right)));
  std::ranges::reverse(operation.links);
  operation.first = operand(body);
}

ast::Select AstBuilder::everything_in(ast::Relation relation) {
  ast::Select select{.items = {node(ast::Star{}, relation.span)}, .is_implied = true};
  select.from = std::make_shared<const ast::From>(ast::From{std::move(relation)});
  return select;
}

std::vector<ast::ExpressionPtr> AstBuilder::items(const std::vector<SqlParser::ItemContext*>& list) {
  std::vector<ast::ExpressionPtr> result;
  for (auto* member : list) result.push_back(item(member));
  return result;
}

void AstBuilder::set_select(ast::Select& result, SqlParser::SelectContext* select) {
  result.distinct = select->quantifier != nullptr && select->quantifier->getType() == SqlLexer::DISTINCT;
  result.items = items(select->items);
  if (select->source != nullptr) result.from = from(select->source);
  if (select->where != nullptr) result.where = expression(select->where);
  if (select->groups != nullptr) set_groups(result.group_by.emplace(), select->groups);
  if (select->having != nullptr) result.having = expression(select->having);
  result.windows = named_windows(select->windows);
  if (select->qualify != nullptr) result.qualify = expression(select->qualify);
}

[[gnu::noinline]] void AstBuilder::set_groups(ast::GroupBy& result, SqlParser::GroupByContext* groups) {
  using enum ast::GroupingElement::Form;
  result.span = span(groups);
  for (auto* member : groups->members) result.elements.push_back(grouping_element(member, false));
  if (groups->sets == nullptr && groups->with == nullptr) return;
  if (result.has_sets()) refuse("Only plain keys can stand before this.", span(groups));
  if (groups->sets != nullptr) {
    for (const ast::GroupingElement& element : result.elements) result.listed_keys.push_back(element.keys.front());
    result.elements = {grouping_sets(groups->sets)};
  } else {
    result.elements = {{groups->with->getType() == SqlLexer::ROLLUP ? rollup : cube, {}, std::move(result.elements)}};
  }
}

ast::GroupingElement AstBuilder::grouping_sets(SqlParser::GroupingSetsContext* sets) {
  const Level level(depth_);
  descend(sets);
  ast::GroupingElement result{ast::GroupingElement::Form::sets};
  for (auto* member : sets->members) result.parts.push_back(grouping_element(member, true));
  return result;
}

ast::GroupingElement AstBuilder::grouping_element(SqlParser::GroupingElementContext* element, bool is_in_sets) {
  using enum ast::GroupingElement::Form;
  if (element->sets != nullptr) return grouping_sets(element->sets);
  if (element->content == nullptr) {
    // Outside GROUPING SETS, Spark takes no empty list.
    if (!is_in_sets) refuse("Expected a key here.", span(element));
    return {};
  }
  const ast::ExpressionPtr key = expression(element->content);
  const auto* call = key->as<ast::Call>();
  if (call == nullptr || (call->function != "rollup" && call->function != "cube"))
    return is_in_sets ? key_list(key) : ast::GroupingElement{.keys = {key}};
  ast::GroupingElement result{call->function == "rollup" ? rollup : cube};
  for (const ast::ExpressionPtr& argument : call->arguments) result.parts.push_back(key_list(argument));
  if (result.parts.empty()) refuse("Expected a key here.", key->span);
  return result;
}

[[gnu::noinline]] ast::NamedWindows AstBuilder::named_windows(SqlParser::NamedWindowsContext* windows) {
  ast::NamedWindows result;
  for (std::size_t i = 0; windows != nullptr && i < windows->labels.size(); ++i) {
    std::string label = name(windows->labels[i]);
    if (std::ranges::any_of(result, [&](const auto& other) { return other.first == label; })) {
      throw Error("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
                  fmt::format("The window `{}` is defined twice.", label), span(windows->labels[i]));
    }
    result.emplace_back(std::move(label), window(windows->definitions[i]));
  }
  return result;
}

ast::ExpressionPtr AstBuilder::subquery(ast::Subquery::Form form, SqlParser::QueryContext* rows,
                                        const ast::ExpressionPtr& subject, Span whole) {
  ast::Subquery result{form, nested_query(rows)};
  if (subject) {
    const auto* list = subject->as<ast::Call>();
    if (list != nullptr && list->function == "struct") {
      result.operands = list->arguments;
    } else {
      result.operands.push_back(subject);
    }
  }
  return node(std::move(result), std::move(whole));
}

}  // namespace iskra::inline syntax
