#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {
namespace {

/// A setting's key or value, without the white space and the backticks around it.
std::string setting_text(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(space)));
  text = text.substr(0, text.find_last_not_of(space) + 1);
  return text.size() >= 2 && text.starts_with('`') && text.ends_with('`') ? unquote(text) : std::string(text);
}

}  // namespace

ast::Statement AstBuilder::statement(SqlParser::StatementContext* statement, Kind timestamp) {
  timestamp_ = timestamp;
  return {form_of(statement), span(statement)};
}

AstBuilder::Form AstBuilder::form_of(SqlParser::StatementContext* statement) {
  if (auto* rows = statement->rows) {
    if (rows->change != nullptr || !statement->inserts.empty()) return modification(rows, statement->inserts);
    return query(rows);
  }
  if (statement->table != nullptr) return create_table(statement->table);
  if (statement->function != nullptr) return create_function(statement->function);
  if (statement->change != nullptr) return alter(statement->change);
  if (statement->removal != nullptr) return drop(statement->removal);
  if (statement->variable != nullptr) return declare(statement->variable);
  if (statement->setting != nullptr) return set(statement->setting);
  if (statement->inspection != nullptr) return describe(statement->inspection);
  if (statement->listing != nullptr) return show(statement->listing);
  if (statement->upkeep != nullptr) return maintain(statement->upkeep);
  if (statement->code != nullptr) return execute_immediate(statement);
  if (statement->used != nullptr) return ast::Use{qualified(statement->used), statement->catalog != nullptr};
  if (statement->emptied != nullptr) return ast::Truncate{qualified(statement->emptied), partition(statement->part)};
  if (const auto* create = statement->space) {
    return ast::CreateSchema{qualified(create->target), create->keep != nullptr, create->catalog != nullptr};
  }
  if (statement->explained != nullptr) {
    if (statement->explained->change != nullptr) throw not_implemented("EXPLAIN of a change", span(statement));
    return ast::Explain{query(statement->explained), lower(statement->detail) == "analyze"};
  }
  if (statement->commented != nullptr) return ast::Maintain{.table = qualified(statement->commented)};
  return ast::AlterSchema{qualified(statement->commentedSchema)};
}

AstBuilder::Form AstBuilder::execute_immediate(SqlParser::StatementContext* statement) {
  expect_words({statement->immediate}, {"immediate"});
  ast::ExecuteImmediate result{expression(statement->code), {}, items(statement->arguments)};
  for (const auto* target : statement->targets) result.targets.push_back({qualified(target)});
  // The arguments may stand in parentheses.
  if (result.arguments.size() == 1 && statement->arguments[0]->start->getType() == SqlLexer::OPEN) {
    const ast::ExpressionPtr only = result.arguments[0];
    if (const auto* list = only->as<ast::Call>(); list != nullptr && list->function == "struct")
      result.arguments = list->arguments;
  }
  return result;
}

AstBuilder::Form AstBuilder::declare(SqlParser::DeclareContext* declare) {
  ast::Declare variable{.replaces = declare->replace != nullptr};
  for (const auto* target : declare->targets) variable.names.push_back(qualified(target));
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
  if (set->changes != nullptr) return ast::SetVariables{assignments(set->changes)};
  if (set->rows != nullptr) {
    ast::SetVariables result{.query = query(set->rows)};
    for (const auto* target : set->targets) result.assignments.push_back({qualified(target)});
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

AstBuilder::Form AstBuilder::describe(SqlParser::DescribeContext* describe) {
  if (describe->routine != nullptr) return ast::DescribeFunction{qualified(describe->routine)};
  if (const Token* symbol = describe->function) {
    return ast::DescribeFunction{{{symbol->getType() == SqlLexer::STRING ? unescape(text(symbol)) : lower(symbol)}}};
  }
  if (describe->rows != nullptr) return ast::DescribeQuery{query(describe->rows)};
  constexpr std::array<std::string_view, 6> others = {"schema",  "database", "namespace",
                                                      "catalog", "history",  "detail"};
  if (describe->detail != nullptr ||
      (describe->label != nullptr && std::ranges::contains(others, lower(describe->table->stop)))) {
    throw not_implemented("this form of DESCRIBE", span(describe));
  }
  return ast::DescribeTable{qualified(describe->table), describe->label != nullptr ? name(describe->label) : ""};
}

AstBuilder::Form AstBuilder::show(SqlParser::ShowContext* show) {
  using enum ast::Show::Objects;
  constexpr auto words = std::to_array<std::pair<std::string_view, ast::Show::Objects>>({{"functions", functions},
                                                                                         {"tables", tables},
                                                                                         {"views", views},
                                                                                         {"schemas", schemas},
                                                                                         {"databases", schemas},
                                                                                         {"namespaces", schemas},
                                                                                         {"columns", columns},
                                                                                         {"partitions", partitions},
                                                                                         {"tblproperties", properties},
                                                                                         {"schema", current},
                                                                                         {"database", current},
                                                                                         {"namespace", current}});
  const auto* word = std::ranges::find(words, lower(show->objects), [](const auto& entry) { return entry.first; });
  if (word == words.end() || (show->scope != nullptr && lower(show->scope) != "all"))
    throw not_implemented("this form of SHOW", span(show));
  ast::Show result{.objects = word->second, .partition = partition(show->part)};
  if (show->target != nullptr) result.place = qualified(show->target);
  if (show->target == nullptr && result.objects == columns) refuse("Write SHOW COLUMNS IN table.", span(show));
  if (const Token* pattern = show->pattern)
    result.pattern = pattern->getType() == SqlLexer::STRING ? unescape(text(pattern)) : lower(pattern);
  if (show->key != nullptr) result.pattern = this->properties(show->key).front().first;
  return result;
}

AstBuilder::Form AstBuilder::maintain(SqlParser::MaintainContext* maintain) {
  const std::string command = lower(maintain->start);
  const std::vector<Token*>& words = maintain->words;
  if (command == "cache") expect_words(words, {"lazy"});
  if (command == "optimize") expect_words(words, {"zorder"});
  if (command == "analyze")
    expect_words(words, {"compute", "statistics", lower(words.back()) == "all" ? "all" : "noscan"});
  if (command == "vacuum" && !words.empty() && lower(words[0]) == "dry") {
    expect_words(words, {"dry", "run", ";"});
  } else if (command == "vacuum") {
    expect_words(words, {"retain", "hours", "dry", "run"});
  }
  if (maintain->target == nullptr) return ast::Maintain{.if_exists = true};
  ast::Maintain result{.table = qualified(maintain->target),
                       .columns = names(maintain->keys),
                       .if_exists = maintain->lenient != nullptr,
                       .needs_delta = command == "optimize" || command == "vacuum",
                       .needs_partitions = command == "msck" || command == "repair"};
  if (maintain->rows != nullptr) {
    return ast::CreateView{.name = result.table, .lifetime = ast::Lifetime::session, .query = query(maintain->rows)};
  }
  for (const Rule* label : maintain->labels) result.columns.push_back(name(label));
  return result;
}

}  // namespace iskra::inline syntax
