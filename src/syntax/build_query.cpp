#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"
#include "syntax/syntax_error.h"

namespace iskra::inline syntax {

ast::QueryPtr AstBuilder::query(SqlParser::QueryContext* query) {
  auto result = std::make_shared<ast::Query>();
  result->span = span(query);
  for (auto* named : query->named) {
    const Level level(depth_);
    descend(named);
    result->with.push_back({name(named->label), names(named->columnNames), this->query(named->rows)});
  }
  set_body(*result, query->body);
  result->order_by = sort_keys(query->order);
  if (query->windows != nullptr) {
    auto* select = std::get_if<ast::Select>(&result->body);
    if (select == nullptr) throw not_implemented("a WINDOW clause outside its SELECT", span(query->windows));
    add_windows(*select, query->windows);
  }
  const auto is_all = [&](const Rule* limit) { return limit->start == limit->stop && lower(limit->start) == "all"; };
  if (query->limit != nullptr && !is_all(query->limit)) result->limit = expression(query->limit);
  if (query->offset != nullptr) result->offset = expression(query->offset);
  return result;
}

void AstBuilder::set_body(ast::Query& query, SqlParser::QueryBodyContext* body) {
  if (body->selection != nullptr) {
    query.body = select(body->selection);
  } else if (body->inner != nullptr) {
    const Level level(depth_);
    descend(body);
    query.body = this->query(body->inner);
  } else if (body->table != nullptr) {
    query.body = everything_in({.form = qualified(body->table), .span = span(body->table)});
  } else if (body->rows != nullptr) {
    query.body = everything_in({.form = values(body->rows), .span = span(body)});
    set_alias(*std::get<ast::Select>(query.body).from, body->as);
  } else {
    using enum ast::SetOperation::Operator;
    auto& operation = query.body.emplace<ast::SetOperation>();
    for (; body->left != nullptr; body = body->left) {
      const std::size_t word = body->op->getType();
      const auto op = word == SqlLexer::UNION ? union_ : word == SqlLexer::INTERSECT ? intersect : except;
      operation.links.push_back({op, lower(body->quantifier) == "all", operand(body->right)});
    }
    std::ranges::reverse(operation.links);
    operation.first = operand(body);
  }
}

ast::QueryPtr AstBuilder::operand(SqlParser::QueryBodyContext* body) {
  auto result = std::make_shared<ast::Query>();
  result->span = span(body);
  set_body(*result, body);
  return result;
}

ast::Select AstBuilder::everything_in(ast::Relation relation) {
  return {.items = {node(ast::Star{}, relation.span)}, .from = std::move(relation)};
}

ast::Select AstBuilder::select(SqlParser::SelectContext* select) {
  ast::Select result{.distinct = lower(select->quantifier) == "distinct"};
  for (auto* member : select->items) result.items.push_back(item(member));
  if (select->source != nullptr) result.from = relation(select->source);
  for (auto* view : select->views) result.lateral_views.push_back(lateral_view(view));
  if (select->where != nullptr) result.where = expression(select->where);
  if (select->groups != nullptr) result.group_by = expressions(select->groups->members);
  for (const ast::ExpressionPtr& key : result.group_by) {
    const auto* call = key->as<ast::Call>();
    if (call != nullptr && (call->function == "rollup" || call->function == "cube")) {
      throw not_implemented(ascii_upper(call->function), key->span);
    }
  }
  if (select->having != nullptr) result.having = expression(select->having);
  if (select->windows != nullptr) add_windows(result, select->windows);
  return result;
}

void AstBuilder::add_windows(ast::Select& select, SqlParser::NamedWindowsContext* windows) {
  for (std::size_t i = 0; i < windows->labels.size(); ++i) {
    std::string label = name(windows->labels[i]);
    if (std::ranges::any_of(select.windows, [&](const auto& other) { return other.first == label; })) {
      throw Error("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
                  fmt::format("The window `{}` is defined twice.", label), span(windows->labels[i]));
    }
    select.windows.emplace_back(std::move(label), window(windows->definitions[i]));
  }
}

ast::Relation AstBuilder::relation(SqlParser::RelationContext* relation) {
  ast::Relation result{.span = span(relation)};
  if (relation->table != nullptr) result.form = qualified(relation->table);
  if (relation->rows != nullptr) result.form = values(relation->rows);
  if (relation->function != nullptr) result.form = table_function(relation->function);
  if (relation->inner != nullptr) {
    const Level level(depth_);
    descend(relation);
    result.form = query(relation->inner);
  }
  set_alias(result, relation->as);
  return result;
}

template <class Target>
void AstBuilder::set_alias(Target& target, const SqlParser::TableAliasContext* alias) const {
  if (alias == nullptr) return;
  target.alias = alias->label != nullptr ? name(alias->label) : name(alias->bareLabel);
  target.column_names = names(alias->columnNames);
}

ast::Values AstBuilder::values(SqlParser::InlineRowsContext* rows) {
  ast::Values result;
  result.rows.reserve(rows->rows->members.size());
  for (auto* member : rows->rows->members) {
    ast::ExpressionPtr row = expression(member);
    const auto* call = row->as<ast::Call>();
    result.rows.push_back(call != nullptr && call->function == "struct" ? call->arguments : std::vector{row});
    for (ast::ExpressionPtr& cell : result.rows.back()) {
      if (const auto* alias = cell->as<ast::Alias>()) cell = ast::ExpressionPtr(alias->value);
    }
  }
  return result;
}

ast::ExpressionPtr AstBuilder::table_function(SqlParser::TableFunctionContext* function) {
  ast::Call call{.function = ascii_lower(name(function->function))};
  if (call.function == "identifier") throw not_implemented("the IDENTIFIER clause", span(function));
  add_arguments(call, function->arguments);
  return node(std::move(call), span(function));
}

ast::LateralView AstBuilder::lateral_view(SqlParser::LateralViewContext* view) {
  ast::LateralView result{.generator = table_function(view->function), .outer = view->outer != nullptr};
  set_alias(result, view->as);
  if (view->label != nullptr) result.alias = name(view->label);
  if (view->first != nullptr) result.column_names.push_back(name(view->first));
  if (view->bareFirst != nullptr) result.column_names.push_back(name(view->bareFirst));
  for (const Rule* word : view->rest) result.column_names.push_back(name(word));
  return result;
}

}  // namespace iskra::inline syntax
