// The syntax tree of queries and statements.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "syntax/expression.h"

namespace iskra::ast {

struct Query;
using QueryPtr = std::shared_ptr<const Query>;
using Properties = std::vector<std::pair<std::string, std::string>>;

/// `VALUES (1, 'a'), (2, 'b')`.
struct Values {
  std::vector<std::vector<ExpressionPtr>> rows;
};

/// What stands after FROM: a table's name (`parquet.`path`` has two parts), a table function, VALUES or a subquery.
struct Relation {
  std::variant<Name, ExpressionPtr, Values, QueryPtr> form;
  std::string alias;
  std::vector<std::string> column_names;
  Span span;
};

/// `LATERAL VIEW [OUTER] explode(a) t AS x`, or `, LATERAL explode(a) AS t(x)`.
struct LateralView {
  ExpressionPtr generator;
  bool outer = false;
  std::string alias;
  std::vector<std::string> column_names;
};

/// A bare VALUES and `TABLE t` are `SELECT * FROM` them.
struct Select {
  bool distinct = false;
  std::vector<ExpressionPtr> items;
  std::optional<Relation> from;
  std::vector<LateralView> lateral_views;
  ExpressionPtr where;
  std::vector<ExpressionPtr> group_by;  // GROUP BY ALL is the name `all`, as is ORDER BY ALL
  ExpressionPtr having;
  std::vector<std::pair<std::string, Window>> windows;
};

/// Set operators applied from left to right.
struct SetOperation {
  enum class Operator : std::uint8_t { union_, intersect, except };
  struct Link {
    Operator op;
    bool all = false;
    QueryPtr operand;
  };
  QueryPtr first;
  std::vector<Link> links;
};

struct NamedQuery {
  std::string name;
  std::vector<std::string> column_names;
  QueryPtr query;
};

struct Query {
  std::vector<NamedQuery> with;
  std::variant<Select, SetOperation, QueryPtr> body;
  std::vector<SortKey> order_by;
  ExpressionPtr limit;
  ExpressionPtr offset;
  Span span;
};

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
};

struct Statement {
  /// A bare expression is a statement.
  std::variant<QueryPtr, ExpressionPtr, CreateView, CreateTable, CreateFunction, Insert, Drop, Set, Reset, Declare,
               SetVariables, Describe, DescribeFunction, Show, Explain>
      form;
  Span span;
};

}  // namespace iskra::ast
