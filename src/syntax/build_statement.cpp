#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"
#include "syntax/syntax_error.h"

namespace iskra::inline syntax {
namespace {

ast::IfExists if_exists(const Token* replace, const Token* keep, const Span& span) {
  if (replace != nullptr && keep != nullptr) {
    throw Error("INVALID_SQL_SYNTAX", "Write either OR REPLACE or IF NOT EXISTS.", span);
  }
  if (replace != nullptr) return ast::IfExists::replace;
  return keep != nullptr ? ast::IfExists::keep : ast::IfExists::fail;
}

ast::Drop::Object object_of(const Token* kind) {
  using enum ast::Drop::Object;
  if (kind->getType() == SqlLexer::TABLE) return table;
  if (kind->getType() == SqlLexer::VIEW) return view;
  return kind->getType() == SqlLexer::FUNCTION ? function : variable;
}

/// A setting's key or value, without the white space and the backticks around it.
std::string setting_text(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(space)));
  text = text.substr(0, text.find_last_not_of(space) + 1);
  return text.size() >= 2 && text.starts_with('`') && text.ends_with('`') ? unquote(text) : std::string(text);
}

}  // namespace

ast::Statement AstBuilder::statement(SqlParser::StatementContext* statement) {
  ast::Statement result{.span = span(statement)};
  if (statement->rows != nullptr) result.form = query(statement->rows);
  if (statement->table != nullptr) result.form = create_table(statement->table);
  if (statement->function != nullptr) result.form = create_function(statement->function);
  if (statement->variable != nullptr) result.form = declare(statement->variable);
  if (statement->setting != nullptr) result.form = set(statement->setting);
  if (statement->inspection != nullptr) result.form = inspect(statement->inspection);
  if (auto* insert = statement->insertion) {
    result.form = ast::Insert{object_name(insert->target), insert->how->getType() == SqlLexer::OVERWRITE,
                              names(insert->columnNames), query(insert->rows)};
  }
  if (const auto* drop = statement->removal) {
    result.form = ast::Drop{object_of(drop->kind), object_name(drop->target), drop->lenient != nullptr};
  }
  return result;
}

AstBuilder::Form AstBuilder::create_table(SqlParser::CreateTableContext* create) {
  ast::CreateTable table{.name = object_name(create->target),
                         .if_exists = if_exists(create->replace, create->keep, span(create)),
                         .is_view = create->kind->getType() == SqlLexer::VIEW,
                         .columns = fields(create->columns)};
  if (create->rows != nullptr) table.query = query(create->rows);
  if (table.is_view && create->format == nullptr) {
    if (!table.query || !table.columns.empty() || !create->properties.empty() || create->location != nullptr) {
      refuse("A view has either AS and a query, or USING and a format.", span(create));
    }
    return ast::CreateView{{table.name, names(create->columnNames), table.query}, table.if_exists};
  }
  if (create->columnNames != nullptr) refuse("Each of a table's columns needs a type.", span(create->columnNames));
  if (create->format != nullptr) table.format = ascii_lower(qualified(create->format).parts.back());
  for (const auto* property : create->properties) {
    const bool quoted = property->content->getType() == SqlLexer::STRING;
    table.options.emplace_back(property->key != nullptr
                                   ? fmt::format("{}", fmt::join(qualified(property->key).parts, "."))
                                   : unescape(text(property->quotedKey)),
                               quoted ? unescape(text(property->content)) : lower(property->content));
  }
  if (create->location != nullptr) table.options.emplace_back("path", unescape(text(create->location)));
  return table;
}

AstBuilder::Form AstBuilder::create_function(SqlParser::CreateFunctionContext* create) {
  ast::CreateFunction function{.name = object_name(create->target),
                               .if_exists = if_exists(create->replace, create->keep, span(create))};
  if (create->givesRows != nullptr) {
    if (create->rows == nullptr)
      throw Error("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY",
                  "A function that RETURNS TABLE needs a query.", span(create->body));
    function.columns = fields(create->columns);
    function.table = query(create->rows);
  } else {
    function.body = create->rows != nullptr
                        ? subquery(ast::Subquery::Form::scalar, create->rows, nullptr, span(create->rows))
                        : expression(create->body);
  }
  for (auto* parameter : create->parameters) {
    function.parameters.push_back({{name(parameter->label), type(parameter->declared)},
                                   parameter->fallback == nullptr ? nullptr : expression(parameter->fallback)});
  }
  if (create->result != nullptr) function.result = type(create->result);
  return function;
}

AstBuilder::Form AstBuilder::declare(SqlParser::DeclareContext* declare) {
  ast::Declare variable{.name = object_name(declare->target), .if_exists = if_exists(declare->replace, nullptr, {})};
  if (declare->declared != nullptr) variable.type = type(declare->declared);
  if (declare->initial != nullptr) variable.value = expression(declare->initial);
  if (!variable.type && !variable.value) {
    throw Error("INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED", "A variable needs a type or a value.",
                span(declare));
  }
  return variable;
}

AstBuilder::Form AstBuilder::set(SqlParser::SetContext* set) {
  if (set->zone != nullptr) {
    const std::string key = "spark.sql.session.timeZone";
    // The zone of the options stands for the machine's.
    if (set->zone->start == set->zone->stop && lower(set->zone->start) == "local")
      return ast::Set{.key = key, .is_local = true};
    return ast::Set{.key = key, .zone = expression(set->zone)};
  }
  if (!set->targets.empty()) {
    ast::SetVariables result;
    for (std::size_t i = 0; i < set->targets.size(); ++i) {
      result.assignments.push_back(
          {object_name(set->targets[i]), set->rows != nullptr ? nullptr : expression(set->contents[i])});
    }
    if (set->rows != nullptr) result.query = query(set->rows);
    return result;
  }
  if (set->stop->getType() == SqlLexer::OPEN_COMMENT) refuse("This comment has no closing */.", span(set));
  const std::size_t begin = set->first == nullptr ? end_of(set->stop) : set->first->getStartIndex();
  const std::string_view rest = std::string_view(*source_).substr(begin, end_of(set->stop) - begin);
  const std::size_t equals = rest.find('=');
  std::string key = setting_text(rest.substr(0, equals));
  const bool is_reset = set->start->getType() == SqlLexer::RESET;
  if (key.find_first_of(" \t\r\n") != std::string::npos || (is_reset && equals != std::string_view::npos)) {
    throw Error("INVALID_SET_SYNTAX", "Write SET key = value, SET key, RESET key or RESET.", span(set));
  }
  if (is_reset) return ast::Reset{std::move(key)};
  if (equals == std::string_view::npos) return ast::Set{std::move(key)};
  return ast::Set{std::move(key), setting_text(rest.substr(equals + 1))};
}

AstBuilder::Form AstBuilder::inspect(SqlParser::InspectContext* inspect) {
  const auto plain_text = [&](const Token* token) {
    if (token->getType() == SqlLexer::STRING) return unescape(text(token));
    return token->getType() == SqlLexer::QUOTED_WORD ? unquote(text(token)) : lower(token);
  };
  if (inspect->function != nullptr) return ast::DescribeFunction{plain_text(inspect->function)};
  if (inspect->objects != nullptr) {
    if (const Token* scope = inspect->scope; scope != nullptr && lower(scope) != "all") {
      throw not_implemented("this form of SHOW", span(scope, scope));
    }
    using enum ast::Show::Objects;
    ast::Show show{inspect->objects->getType() == SqlLexer::TABLES ? tables : functions};
    if (inspect->pattern != nullptr) show.pattern = plain_text(inspect->pattern);
    return show;
  }
  if (inspect->start->getType() == SqlLexer::EXPLAIN) {
    return ast::Explain{query(inspect->rows), lower(inspect->detail) == "analyze"};
  }
  if (inspect->rows != nullptr) return ast::Describe{query(inspect->rows)};
  const Span where = span(inspect->table);
  return ast::Describe{std::make_shared<const ast::Query>(
      ast::Query{.body = everything_in({.form = qualified(inspect->table), .span = where}), .span = where})};
}

}  // namespace iskra::inline syntax
