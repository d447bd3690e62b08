// What a session's statements have defined and set.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "catalog/table.h"
#include "expr/function.h"
#include "syntax/statement.h"

namespace iskra::inline catalog {

/// It is bound at each use, under the settings that it was made with.
struct View {
  ast::NamedQuery definition;
  Settings settings;
  /// As its query gave them when it was made, before any names of its own. It keeps these when its tables change.
  Schema columns;
};

struct Variable {
  /// As declared, so it may be CHAR or VARCHAR.
  Type type;
  NodePtr value;
  ast::ExpressionPtr fallback;
};

/// All keys but those of `properties` are in lower case.
class Catalog {
 public:
  template <class Entry>
  using ByName = std::map<std::string, Entry, std::less<>>;

  /// These take a name in lower case, and give null where there is none.
  [[nodiscard]] const Function* find_function(std::string_view name) const {
    const auto found = functions.find(name);
    return found == functions.end() ? nullptr : found->second.get();
  }
  [[nodiscard]] const ast::CreateFunction* find_sql_function(std::string_view name) const {
    const auto found = sql_functions.find(name);
    return found == sql_functions.end() ? nullptr : &found->second;
  }
  [[nodiscard]] NodePtr find_variable(std::string_view name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? nullptr : found->second.value;
  }

  /// Replaces a table or view of the same name.
  void add_table(std::string_view name, StoredTable table);

  /// The names of the host's and the SQL functions, in order.
  [[nodiscard]] std::vector<std::string> function_names() const;
  /// The names of the tables and views, in order.
  [[nodiscard]] std::vector<std::string> relation_names() const;
  /// The error for a name that is neither.
  [[nodiscard]] Error missing_relation(std::string_view name) const;

  Settings settings;
  /// The settings as they were written.
  ByName<std::string> properties;
  ByName<TablePtr> tables;
  /// A view hides a table of the same name. One over a file has no query.
  ByName<std::variant<View, TablePtr>> views;
  ByName<std::shared_ptr<const Function>> functions;
  ByName<ast::CreateFunction> sql_functions;
  ByName<Variable> variables;
};

}  // namespace iskra::inline catalog
