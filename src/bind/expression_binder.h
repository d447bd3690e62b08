#pragma once

#include <functional>
#include <span>
#include <vector>

#include "bind/binder.h"
#include "bind/signature.h"

namespace iskra::inline bind {

/// The walk over one syntax tree. Its parts are in expression_binder.cpp, names.cpp and calls.cpp.
class ExpressionBinder {
 public:
  ExpressionBinder(Binder& binder, const Scope& scope, bool wants_names)
      : binder_(binder), scope_(scope), wants_names_(wants_names) {}

  Bound bind(const ast::Expression& expression);
  std::vector<Bound> expand_star(const ast::Star& star, const Span& span);

  std::vector<Bound> bind_arguments(const SqlFunction& function, const ast::Call& call, const Span& span);

  Bound call(std::string_view function, std::vector<Bound> operands, const Span& span);
  NodePtr cast(const NodePtr& value, const Type& type, CastStyle style, const Span& span);

 private:
  class CallBinding;
  using Body = std::function<NodePtr(std::span<const NodePtr>)>;

  Bound bind_form(const ast::Literal& literal, const Span& span);
  Bound bind_form(const ast::IntervalLiteral& literal, const Span& span);
  Bound bind_form(const ast::Name& name, const Span& span);
  Bound bind_form(const ast::Parameter& parameter, const Span& span);
  Bound bind_form(const ast::Member& member, const Span& span);
  Bound bind_form(const ast::Subscript& subscript, const Span& span);
  Bound bind_form(const ast::Alias& alias, const Span& span);
  Bound bind_form(const ast::Cast& cast, const Span& span);
  Bound bind_form(const ast::Chain& chain, const Span& span);
  Bound bind_form(const ast::Call& call, const Span& span);
  Bound bind_form(const ast::Subquery& subquery, const Span& span);
  [[noreturn]] static Bound bind_form(const ast::Star& star, const Span& span);
  [[noreturn]] static Bound bind_form(const ast::Lambda& lambda, const Span& span);

  /// What the longest start of `parts` names.
  [[nodiscard]] Resolved resolve(std::span<const std::string> parts) const;
  /// The same, but not in the query around this one nor among the variables.
  [[nodiscard]] Resolved resolve_here(std::span<const std::string> parts) const;
  [[nodiscard]] std::vector<Bound> columns_of(std::span<const std::string> qualifier) const;
  [[noreturn]] void refuse_name(const ast::Name& name) const;
  Bound member(Bound base, const std::string& field, const Span& span);
  void exclude(std::vector<Bound>& columns, const std::vector<std::span<const std::string>>& paths, const Span& span);

  [[nodiscard]] const Function& find_function(const std::string& name) const;
  void bind_arguments(const ast::Call& call, const std::vector<Parameter>& parameters, std::vector<Bound>& arguments,
                      std::vector<ast::ExpressionPtr>& lambdas);
  Bound complete(const ast::Call& call, Bound plain);
  Bound call_sql_function(const SqlFunction& function, const ast::Call& call, const Span& span);
  /// Binds the body of a formula, which sees its parameters and nothing else.
  NodePtr expand(const ast::Expression& body, const std::vector<Parameter>& parameters, std::vector<NodePtr> values,
                 const Span* formula_span);
  NodePtr let(std::vector<NodePtr> values, const Body& body);
  NodePtr simplify(NodePtr node);
  ScopeId new_scope() { return ++binder_.last_scope_; }

  Binder& binder_;
  const Scope& scope_;
  bool wants_names_;
  /// The variables of the lambdas around the current node, the innermost last.
  std::vector<ColumnBinding> locals_;
  /// Set inside a built-in function's formula, whose errors point at the call.
  const Span* formula_span_ = nullptr;
  bool in_sql_function_ = false;
};

}  // namespace iskra::inline bind
