// Syntax trees to bound trees: names, types, overloads, implicit casts and constant folding.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/query_context.h"
#include "base/scoped.h"
#include "bind/scope.h"
#include "catalog/catalog.h"
#include "expr/function.h"
#include "syntax/statement.h"

namespace iskra::inline bind {

class QueryBinder;

inline const Parameters no_parameters;

/// Binds the expressions of one statement. All that it is given must outlive it.
class Binder {
 public:
  /// Binds a part of an expression in that expression's scope.
  using BindPart = std::function<Bound(const ast::Expression&)>;

  Binder(const Catalog& catalog, QueryContext& context, const Parameters* given = &no_parameters)
      : settings(catalog.settings), parameters(given), catalog_(catalog), context_(context) {}

  NodePtr bind(const ast::Expression& expression, const Scope& scope);
  /// The same with the display name, which an alias replaces. A star gives one for each of its columns.
  std::vector<Bound> bind_named(const ast::Expression& expression, const Scope& scope);
  /// A call's arguments, cast to the parameters of a SQL function.
  std::vector<Bound> bind_arguments(const SqlFunction& function, const ast::Call& call, const Scope& scope,
                                    const Span& span);

  NodePtr call(std::string_view function, std::vector<Bound> operands, const Span& span);
  NodePtr call(std::string_view function, const std::vector<NodePtr>& operands);
  NodePtr cast(const NodePtr& value, const Type& type, CastStyle style, const Span& span);

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] QueryContext& context() const { return context_; }

  /// These note the temporary objects that they find. They give null where there is none in reach.
  const Catalog::Entry* find_relation(const ast::Name& name);
  const SqlFunction* find_sql_function(const ast::Call& call);
  NodePtr find_variable(std::string_view name);

  /// Binds as a view or a function was first bound, for as long as it lives.
  class Within {
   public:
    Within(Binder& binder, const Origin& origin)
        : settings_(binder.settings, origin.settings),
          parameters_(binder.parameters, &origin.parameters),
          origin_(binder.origin_, &origin) {}

   private:
    Scoped<Settings> settings_;
    Scoped<const Parameters*> parameters_;
    Scoped<const Origin*> origin_;
  };

  /// Notes that a SQL function's body is being bound, for as long as it lives. Throws where it is already.
  class OpenFunction {
   public:
    OpenFunction(Binder& binder, const SqlFunction& function);
    OpenFunction(const OpenFunction&) = delete;
    OpenFunction& operator=(const OpenFunction&) = delete;
    ~OpenFunction() { binder_.open_functions_.pop_back(); }

   private:
    Binder& binder_;
  };

  /// The catalog's, but for those of a view while it is bound.
  Settings settings;
  /// Null while a DEFAULT is checked, since later statements bind it with theirs.
  const Parameters* parameters;
  /// Whether constants are folded. Tests compare the two.
  bool folds = true;
  /// The query that is being bound. Without one, aggregates, windows and subqueries are errors.
  QueryBinder* query = nullptr;
  /// The columns that cannot be read. Their types may be stand-ins, so even naming one is an error.
  std::map<NodePtr, Error> unreadable;
  /// How many calls of SQL functions the current query has had so far. Spark takes none in some places.
  int sql_function_calls = 0;
  /// Throws where there are more calls than before.
  void refuse_sql_functions(int calls_before, std::string_view place) const;
  /// Those that the statement's own text has named.
  Temporaries temporaries;

 private:
  friend class ExpressionBinder;

  bool reaches(const Temporary& object);

  const Catalog& catalog_;
  QueryContext& context_;
  const Origin* origin_ = nullptr;
  std::vector<ObjectName> open_functions_;
  ScopeId last_scope_ = row_scope;
  int depth_ = 0;
  int expanded_ = 0;  // the parts of SQL functions' bodies that were bound
};

}  // namespace iskra::inline bind
