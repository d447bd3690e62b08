// Session variables, and EXECUTE IMMEDIATE.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/names.h"
#include "bind/assignment.h"
#include "expr/program.h"
#include "session/statement.h"
#include "syntax/script.h"

namespace iskra::inline session {

std::string variable_key(const ast::Name& name) {
  if (!ColumnBinding{{"system", "session"}}.has_qualifier(std::span(name.parts).first(name.parts.size() - 1))) {
    throw Error("UNRESOLVED_VARIABLE", fmt::format("`{}` lies outside system.session, which holds the variables.",
                                                   fmt::join(name.parts, ".")));
  }
  return ascii_lower(name.parts.back());
}

Stream Statement::operator()(const ast::Declare& declare) {
  std::set<std::string> keys;
  for (const ast::Name& name : declare.names) {
    const std::string key = variable_key(name);
    if (keys.insert(key).second && (declare.replaces || !catalog_.variables.contains(key))) continue;
    throw Error("VARIABLE_ALREADY_EXISTS",
                fmt::format("`{}` exists already. Write SET VAR or DECLARE OR REPLACE.", key));
  }
  const NodePtr value = declare.value ? query_.bind_alone(*declare.value) : make_null();
  if (value->has_subquery)
    throw Error("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "DEFAULT takes no subquery. Write SET VAR.",
                declare.value->span);
  const Type type = declare.type.value_or(value->type);
  const Variable variable{type, compute_constant(assign(query_.binder(), value, type, span_), context_), declare.value};
  for (const std::string& key : keys) catalog_.variables.insert_or_assign(key, variable);
  return nullptr;
}

Stream Statement::operator()(const ast::SetVariables& set) {
  std::vector<Variable*> variables;
  std::vector<ast::ExpressionPtr> defaults;
  for (const ast::Assignment& assignment : set.assignments) {
    const std::string key = variable_key(assignment.target);
    const auto found = catalog_.variables.find(key);
    if (found == catalog_.variables.end())
      throw Error("UNRESOLVED_VARIABLE", fmt::format("There is no variable `{}`.", key));
    if (std::ranges::contains(variables, &found->second))
      throw Error("DUPLICATE_ASSIGNMENTS", fmt::format("`{}` is set twice.", key));
    variables.push_back(&found->second);
    defaults.push_back(found->second.fallback);
  }
  std::vector<NodePtr> row;
  if (set.query) {
    const Relation rows = query_with_defaults(*set.query, defaults);
    if (rows.columns.size() != variables.size()) {
      throw Error("ASSIGNMENT_ARITY_MISMATCH", fmt::format("There are {} variables, but the query gives {} columns.",
                                                           variables.size(), rows.columns.size()));
    }
    row = only_row(rows);
  }
  // As in a select list, each value sees those before it, but for a bare name, which gets no alias.
  ColumnBindings aliases;
  std::vector<NodePtr> assigned;
  for (const auto& [name, written] : set.assignments) {
    const std::size_t i = assigned.size();
    const ast::ExpressionPtr& source = written && is_default_word(*written) ? defaults[i] : written;
    const NodePtr value = set.query ? row[i] : source ? query_.bind_alone(*source, aliases) : make_null();
    assigned.push_back(evaluate(assign(query_.binder(), value, variables[i]->type, written ? written->span : span_)));
    if (written && written->as<ast::Name>() == nullptr) aliases.push_back({{}, name.parts.back(), assigned.back()});
  }
  for (std::size_t i = 0; i < variables.size(); ++i) variables[i]->value = assigned[i];
  return nullptr;
}

Parameters Statement::arguments_of(const ast::ExecuteImmediate& execute, bool by_position) {
  Parameters arguments;
  for (const ast::ExpressionPtr& argument : execute.arguments) {
    const auto* alias = argument->as<ast::Alias>();
    const auto* variable = argument->as<ast::Name>();
    const NodePtr value = query_.bind_alone(*argument);
    if (!value->is_foldable())
      throw Error("UNSUPPORTED_EXPR_FOR_PARAMETER", "A parameter's value is a constant.", argument->span);
    if (!by_position && alias == nullptr && variable == nullptr)
      throw Error("ALL_PARAMETERS_MUST_BE_NAMED", "The text has `:name` markers, so this needs AS and a name.",
                  argument->span);
    const std::string name = by_position        ? fmt::format("_{}", arguments.size() + 1)
                             : alias != nullptr ? alias->names[0]
                                                : variable->parts.back();
    if (!arguments.emplace(ascii_lower(name), compute_constant(value, context_)).second)
      throw Error("EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES", fmt::format("`{}` is given twice.", name));
  }
  return arguments;
}

Stream Statement::operator()(const ast::ExecuteImmediate& execute) {
  constexpr int deepest = 16;
  if (depth_ == deepest)
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("EXECUTE IMMEDIATE nests over {} deep.", deepest));
  const NodePtr code = query_.bind_alone(*execute.text);
  if (!code->type.is(Kind::string) || !code->is_foldable())
    throw Error("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE takes a constant STRING.",
                execute.text->span);
  const std::optional<std::string> text = text_of(code);
  if (!text) throw Error("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "The statement is NULL.", execute.text->span);
  const std::vector<std::string_view> tokens = token_texts(*text);
  const bool has_positions = std::ranges::contains(tokens, "?");
  // A marker's colon follows a space or a symbol, and that of a path or a field's type follows a name.
  const bool has_names = std::ranges::adjacent_find(tokens, [](std::string_view before, std::string_view token) {
                           return token == ":" && (before.data() + before.size() != token.data() ||
                                                   before.find_last_of("(,=<>") != std::string_view::npos);
                         }) != tokens.end();
  if (has_positions && has_names)
    throw Error("INVALID_QUERY_MIXED_QUERY_PARAMETERS", "Use either `?` or `:name` in one statement.",
                execute.text->span);
  const Parameters arguments = arguments_of(execute, !has_names);
  Statement inner(catalog_, arguments, tuning_, context_);
  inner.depth_ = depth_ + 1;
  const auto parsed = inner.parse(*text);
  if (std::holds_alternative<ast::ExpressionPtr>(parsed->form))
    throw Error("PARSE_SYNTAX_ERROR", "Expected a statement.", parsed->span);
  if (execute.targets.empty()) return inner.run(*text);
  const auto* query = std::get_if<ast::QueryPtr>(&parsed->form);
  if (query == nullptr) throw Error("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query.", parsed->span);
  return inner(ast::SetVariables{execute.targets, *query});
}

}  // namespace iskra::inline session
