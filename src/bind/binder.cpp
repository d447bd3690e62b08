#include "bind/binder.h"

#include "bind/expression_binder.h"

namespace iskra::inline bind {

Scope scope_of(const Schema& columns, std::string_view qualifier) {
  Scope scope(1);
  for (const Field& column : columns) {
    scope.front().push_back({std::string(qualifier), column.name,
                             make_variable(row_scope, static_cast<Index>(scope.front().size()), column)});
  }
  return scope;
}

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
  return {std::move(bound)};
}

NodePtr Binder::call(std::string_view function, std::vector<Bound> operands, const Span& span) {
  return ExpressionBinder(*this, {}, false).call(function, std::move(operands), span).node;
}

NodePtr Binder::cast(const NodePtr& value, const Type& type, CastStyle style, const Span& span) {
  return ExpressionBinder(*this, {}, false).cast(value, type, style, span);
}

}  // namespace iskra::inline bind
