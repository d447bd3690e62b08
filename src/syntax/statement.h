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
/// `PARTITION (a = 1, b)`. A column whose values come with the rows has none here.
using Partition = std::vector<NamedArgument>;

struct Assignment {
  Name target;
  ExpressionPtr value;
};
using Assignments = std::vector<Assignment>;

/// What CREATE does where the name is taken.
enum class IfExists : std::uint8_t { fail, replace, keep };
/// Without TEMPORARY, with it, and with GLOBAL TEMPORARY.
enum class Lifetime : std::uint8_t { lasting, session, global };

/// A table's or a view's column, or a function's parameter.
struct Column {
  Field field;
  ExpressionPtr fallback;
  bool is_required = false;
  std::optional<std::string> comment;
};

// Definitions

struct CreateSchema {
  Name name;
  bool if_not_exists = false;
  bool is_catalog = false;
};

/// Nothing shows a schema's comment or properties, so they are not kept.
struct AlterSchema {
  Name name;
};

struct Use {
  Name name;
  bool is_catalog = false;
};

struct CreateView {
  Name name;
  IfExists if_exists = IfExists::fail;
  Lifetime lifetime = Lifetime::lasting;
  /// They have no types.
  std::vector<Column> columns;
  QueryPtr query;
};

/// CREATE TABLE, and `CREATE TEMP VIEW v USING csv OPTIONS (...)`. LOCATION is the option `path`.
struct CreateTable {
  Name name;
  IfExists if_exists = IfExists::fail;
  Lifetime lifetime = Lifetime::lasting;
  /// REPLACE TABLE.
  bool must_exist = false;
  std::vector<Column> columns;
  std::vector<std::string> partition_columns;
  /// Those of CLUSTER BY and CLUSTERED BY.
  std::vector<std::string> layout_columns;
  std::optional<Name> like;
  std::string format;
  Properties options;
  Properties properties;
  QueryPtr query;
};

struct CreateFunction {
  struct Parameter {
    Field field;
    ExpressionPtr fallback;
  };
  Name full_name;
  /// The last part of that.
  std::string name;
  IfExists if_exists = IfExists::fail;
  bool is_temporary = false;
  std::vector<Parameter> parameters;
  std::optional<Type> result;
  ExpressionPtr body;
  /// For RETURNS TABLE, in the place of those two. The columns may be left out.
  Schema columns;
  QueryPtr table;
};

/// ALTER TABLE and ALTER VIEW.
struct AlterTable {
  struct AddColumns {
    std::vector<Column> columns;
  };
  struct DropColumns {
    std::vector<std::string> names;
    bool if_exists = false;
  };
  /// It has one change.
  struct ChangeColumn {
    std::string name;
    std::optional<std::string> new_name;
    std::optional<Type> type;
    std::optional<std::string> comment;
    std::optional<bool> is_required;
    std::optional<ExpressionPtr> fallback;
  };
  struct ChangePartitions {
    enum class Form : std::uint8_t { add, drop, rename };
    Form form;
    std::vector<Partition> partitions;
    bool is_lenient = false;
  };
  struct ChangeProperties {
    Properties properties;
    bool unsets = false;
  };
  /// A Name is the new name, and a query a view's new one.
  using Action =
      std::variant<AddColumns, DropColumns, ChangeColumn, ChangePartitions, ChangeProperties, Name, QueryPtr>;

  Name name;
  bool is_view = false;
  Action action;
};

struct Drop {
  enum class Object : std::uint8_t { table, view, function, variable, schema };
  Object object;
  Name name;
  bool if_exists = false;
  bool is_temporary = false;
  bool cascades = false;
};

/// CACHE, ANALYZE, REFRESH, OPTIMIZE and the like, which only check what they name. CLEAR CACHE names nothing.
struct Maintain {
  Name table;
  std::vector<std::string> columns;
  bool if_exists = false;
  bool needs_delta = false;
  bool needs_partitions = false;
};

// Changes of rows. Each `with` is a query that holds only the WITH before the statement.

struct Insert {
  /// It has no parts for INSERT OVERWRITE DIRECTORY, whose path is an option.
  Name table;
  bool overwrite = false;
  Partition partition;
  bool if_not_exists = false;
  std::vector<std::string> column_names;
  bool by_name = false;
  ExpressionPtr replace_where;
  std::string format;
  Properties options;
  QueryPtr query;
};

/// There are several in `FROM t INSERT ... INSERT ...`.
struct Inserts {
  QueryPtr with;
  std::vector<Insert> inserts;
};

/// MERGE. UPDATE and DELETE have no source and no condition, and one clause for the rows without a match.
struct Merge {
  struct Clause {
    enum class Rows : std::uint8_t { matched, only_in_source, only_in_target };
    Rows rows = Rows::only_in_target;
    ExpressionPtr condition;
    bool deletes = false;
    /// Otherwise, none stands for `*`.
    Assignments assignments;
  };

  QueryPtr with;
  Relation target;
  std::optional<Relation> source;
  ExpressionPtr condition;
  std::vector<Clause> clauses;
};

struct Truncate {
  Name table;
  Partition partition;
};

// Settings and variables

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
  std::vector<Name> names;
  bool replaces = false;
  std::optional<Type> type;
  ExpressionPtr value;
};

struct SetVariables {
  Assignments assignments;
  /// For `SET VAR (a, b) = (query)`, whose assignments have no values.
  QueryPtr query;
};

struct ExecuteImmediate {
  ExpressionPtr text;
  /// The variables after INTO.
  Assignments targets;
  std::vector<ExpressionPtr> arguments;
};

// Inspection

struct DescribeQuery {
  QueryPtr query;
};

struct DescribeTable {
  Name name;
  std::string column;
};

struct DescribeFunction {
  Name name;
};

struct Show {
  enum class Objects : std::uint8_t { functions, tables, views, schemas, columns, partitions, properties, current };
  Objects objects;
  /// The schema or the table that holds them, if one is named.
  Name place;
  /// For properties, a key.
  std::optional<std::string> pattern;
  Partition partition;
};

struct Explain {
  QueryPtr query;
  /// ANALYZE.
  bool runs = false;
};

struct Statement {
  /// A bare expression is a statement.
  std::variant<QueryPtr, ExpressionPtr, CreateSchema, AlterSchema, Use, CreateView, CreateTable, CreateFunction,
               AlterTable, Drop, Maintain, Inserts, Merge, Truncate, Set, Reset, Declare, SetVariables,
               ExecuteImmediate, DescribeQuery, DescribeTable, DescribeFunction, Show, Explain>
      form;
  Span span;
};

}  // namespace iskra::ast
