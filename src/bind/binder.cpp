#include "bind/binder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "bind/expression_binder.h"
#include "functions/builtins.h"

namespace iskra::inline bind {

NodePtr Binder::bind(const ast::Expression& expression, const Scope& scope) {
  return ExpressionBinder(*this, scope, false).bind(expression).node;
}

std::vector<Bound> Binder::bind_named(const ast::Expression& expression, const Scope& scope) {
  if (const auto* star = expression.as<ast::Star>()) {
    std::vector<Bound> columns = ExpressionBinder(*this, scope, true).expand_star(*star, expression.span);
    for (Bound& column : columns) column.display = column.label;
    return columns;
  }
  if (const auto* alias = expression.as<ast::Alias>()) {
    return {{bind(*alias->value, scope), alias->names.front(), alias->names.front()}};
  }
  Bound bound = ExpressionBinder(*this, scope, true).bind(expression);
  // A column keeps its name through a cast.
  const auto* cast = expression.as<ast::Cast>();
  if (const auto* name = (cast != nullptr ? *cast->value : expression).as<ast::Name>()) {
    if (cast != nullptr || !bound.label.empty()) bound.display = name->parts.back();
  }
  // So does a path into a VARIANT, which has its last key as an alias.
  if (const auto* alias = cast != nullptr ? cast->value->as<ast::Alias>() : nullptr)
    bound.display = alias->names.front();
  return {std::move(bound)};
}

NodePtr Binder::call(std::string_view function, std::vector<Bound> operands, const Span& span) {
  return ExpressionBinder(*this, {}, false).call(function, std::move(operands), span).node;
}

NodePtr Binder::call(std::string_view function, const std::vector<NodePtr>& operands) {
  std::vector<Bound> bound;
  for (const NodePtr& operand : operands) bound.push_back({operand});
  return call(function, std::move(bound), {});
}

std::vector<Bound> Binder::bind_arguments(const SqlFunction& function, const ast::Call& call, const Scope& scope,
                                          const Span& span) {
  return ExpressionBinder(*this, scope, false).bind_arguments(function, call, span);
}

void Binder::refuse_sql_functions(int calls_before, std::string_view place) const {
  if (sql_function_calls == calls_before) return;
  throw Error("UNSUPPORTED_SQL_UDF_USAGE",
              fmt::format("Spark takes no SQL function in {}. Select its value first, and use that column.", place));
}

bool Binder::reaches(const Temporary& object) {
  if (origin_ != nullptr) return origin_->temporaries.contains(object);
  temporaries.insert(object);
  return true;
}

const Catalog::Entry* Binder::find_relation(const ast::Name& name) {
  if (const auto temporary = temporary_name(name, settings)) {
    const auto found = catalog_.relations.find(*temporary);
    if (found != catalog_.relations.end() && reaches({"view", *temporary})) return &*found;
  }
  const auto found = catalog_.relations.find(lasting_name(name, settings));
  return found == catalog_.relations.end() || found->first.is_temporary() ? nullptr : &*found;
}

const SqlFunction* Binder::find_sql_function(const ast::Call& call) {
  const auto& functions = catalog_.sql_functions;
  if (functions.empty()) return nullptr;
  if (call.qualifier.empty()) {
    const auto found = functions.find({.name = call.function});
    if (found != functions.end() && reaches({"function", found->first})) return &found->second;
    if (catalog_.find_function(call.function) != nullptr || builtins().find(call.function) != nullptr) return nullptr;
  }
  ast::Name name{call.qualifier};
  name.parts.push_back(call.function);
  const auto found = functions.find(lasting_name(name, settings));
  return found == functions.end() ? nullptr : &found->second;
}

NodePtr Binder::find_variable(std::string_view name) {
  const auto found = catalog_.variables.find(ascii_lower(name));
  return found != catalog_.variables.end() && reaches({"variable", {.name = found->first}}) ? found->second.value
                                                                                            : nullptr;
}

Binder::OpenFunction::OpenFunction(Binder& binder, const SqlFunction& function) : binder_(binder) {
  if (std::ranges::contains(binder.open_functions_, function.place)) {
    throw Error("CYCLIC_FUNCTION_REFERENCE", fmt::format("`{}` would call itself.", function.name));
  }
  binder.open_functions_.push_back(function.place);
}

NodePtr Binder::cast(const NodePtr& value, const Type& type, CastStyle style, const Span& span) {
  return ExpressionBinder(*this, {}, false).cast(value, type, style, span);
}

}  // namespace iskra::inline bind
