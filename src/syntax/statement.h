// The syntax tree of a statement.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "syntax/query.h"

namespace iskra::ast {

using Properties = std::vector<std::pair<std::string, std::string>>;

/// What CREATE does where the name is taken.
enum class IfExists : std::uint8_t { fail, replace, keep };

struct CreateView {
  NamedQuery view;
  IfExists if_exists = IfExists::fail;
};

/// CREATE TABLE, and `CREATE TEMP VIEW v USING csv OPTIONS (...)`. LOCATION is the option `path`.
struct CreateTable {
  std::string name;
  IfExists if_exists = IfExists::fail;
  bool is_view = false;
  Schema columns;
  std::string format;
  Properties options;
  QueryPtr query;
};

struct CreateFunction {
  struct Parameter {
    Field field;
    ExpressionPtr fallback;
  };
  std::string name;
  IfExists if_exists = IfExists::fail;
  std::vector<Parameter> parameters;
  std::optional<Type> result;
  ExpressionPtr body;
  /// For RETURNS TABLE, in the place of those two. The columns may be left out.
  Schema columns;
  QueryPtr table;
};

struct Insert {
  std::string table;
  bool overwrite = false;
  std::vector<std::string> column_names;
  QueryPtr query;
};

struct Drop {
  enum class Object : std::uint8_t { table, view, function, variable };
  Object object;
  std::string name;
  bool if_exists = false;
};

/// `SET key = value`, or `SET key` to read it. SET TIME ZONE sets `spark.sql.session.timeZone`, to `zone`'s value.
struct Set {
  std::string key;
  std::optional<std::string> value;
  ExpressionPtr zone;
  /// SET TIME ZONE LOCAL.
  bool is_local = false;
};

/// Without a key, every setting.
struct Reset {
  std::string key;
};

struct Declare {
  std::string name;
  IfExists if_exists = IfExists::fail;
  std::optional<Type> type;
  ExpressionPtr value;
};

struct SetVariables {
  std::vector<NamedArgument> assignments;
  /// For `SET VAR (a, b) = (query)`, whose assignments have no values.
  QueryPtr query;
};

/// DESCRIBE of a query, or of a table as `SELECT * FROM` it.
struct Describe {
  QueryPtr query;
};

struct DescribeFunction {
  std::string name;
};

struct Show {
  enum class Objects : std::uint8_t { functions, tables };
  Objects objects;
  std::optional<std::string> pattern;
};

struct Explain {
  QueryPtr query;
  /// ANALYZE.
  bool runs = false;
};

struct Statement {
  /// A bare expression is a statement.
  std::variant<QueryPtr, ExpressionPtr, CreateView, CreateTable, CreateFunction, Insert, Drop, Set, Reset, Declare,
               SetVariables, Describe, DescribeFunction, Show, Explain>
      form;
  Span span;
};

}  // namespace iskra::ast
