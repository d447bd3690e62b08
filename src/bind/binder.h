// Syntax trees to bound trees: names, types, overloads, implicit casts and constant folding.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/query_context.h"
#include "expr/function.h"
#include "syntax/statement.h"

namespace iskra::inline bind {

/// What the binder sees of the catalog. Names are in lower case, and a missing one gives null.
class Lookup {
 public:
  Lookup() = default;
  Lookup(const Lookup&) = default;
  Lookup& operator=(const Lookup&) = default;
  virtual ~Lookup() = default;

  /// A function of the host program.
  [[nodiscard]] virtual const Function* find_function(std::string_view /*name*/) const { return nullptr; }
  [[nodiscard]] virtual const ast::CreateFunction* find_sql_function(std::string_view /*name*/) const {
    return nullptr;
  }
  /// The constant in a session variable, or in a `:name` parameter.
  [[nodiscard]] virtual NodePtr find_variable(std::string_view /*name*/) const { return nullptr; }
  [[nodiscard]] virtual NodePtr find_parameter(std::string_view /*name*/) const { return nullptr; }
};

/// A name that an expression can use, such as a column, and what it stands for.
struct ColumnBinding {
  std::string qualifier;
  std::string name;
  NodePtr node;
  /// Whether it is an alias earlier in the same select list, which Spark names otherwise.
  bool is_lateral = false;
};

/// The names in reach, in tiers: a match in one hides those after it. `*` stands for the first tier.
using Scope = std::vector<std::vector<ColumnBinding>>;

/// A scope of one tier, in which each column is the variable at its position.
Scope scope_of(const Schema& columns, std::string_view qualifier = {});

/// Binds the expressions of one statement. All that it is given must outlive it.
class Binder {
 public:
  Binder(const Settings& settings, QueryContext& context, const Lookup& lookup)
      : settings_(settings), context_(context), lookup_(lookup) {}

  NodePtr bind(const ast::Expression& expression, const Scope& scope);
  /// The same with the display name, which an alias replaces. A star gives one for each of its columns.
  std::vector<Bound> bind_named(const ast::Expression& expression, const Scope& scope);

  NodePtr call(std::string_view function, std::vector<Bound> operands, const Span& span);
  NodePtr cast(const NodePtr& value, const Type& type, CastStyle style, const Span& span);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] QueryContext& context() const { return context_; }

  /// Completes a call that has DISTINCT, IGNORE NULLS, WITHIN GROUP, FILTER or OVER, or whose node is an aggregate or
  /// a window function. `plain` is the call bound without these, and `bind` binds a part of them in the call's scope.
  /// A query sets it; without it, such calls are errors.
  using BindPart = std::function<Bound(const ast::Expression&)>;
  std::function<Bound(const ast::Call& call, Bound plain, const BindPart& bind)> complete_call;

  /// Whether constants are folded. Tests compare the two.
  bool folds = true;

 private:
  friend class ExpressionBinder;

  const Settings& settings_;
  QueryContext& context_;
  const Lookup& lookup_;
  ScopeId last_scope_ = row_scope;
  int depth_ = 0;
  int expanded_ = 0;  // the parts of SQL functions' bodies that were bound
};

}  // namespace iskra::inline bind
