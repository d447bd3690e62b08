// What a session's statements have defined and set.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "catalog/object_name.h"
#include "catalog/table.h"
#include "expr/function.h"
#include "syntax/statement.h"

namespace iskra::inline catalog {

/// A temporary object: "view", "function" or "variable", and its name.
using Temporary = std::pair<std::string, ObjectName>;
using Temporaries = std::set<Temporary>;

/// The constants that a statement's `:name` parameters stand for, by their names in lower case.
using Parameters = std::map<std::string, NodePtr>;

/// A view or a function is bound at each use, but as it was when it was made. So a later temporary view does not hide a
/// table that it reads.
struct Origin {
  Settings settings;
  Temporaries temporaries;
  Parameters parameters;
};

struct View {
  ast::NamedQuery definition;
  Origin origin;
  /// As its query gave them when it was made, before any names of its own. It keeps these when its tables change.
  Schema columns;
  /// Those that its definition lists, with their comments.
  std::vector<ast::Column> listed;
};

/// For each partition column, its value as text.
using PartitionValues = std::vector<std::optional<std::string>>;

struct TableEntry {
  TablePtr rows;
  /// What followed USING. It is empty for a table of the host's.
  std::string format;
  std::vector<ast::Column> columns;
  std::vector<std::string> partition_columns;
  /// Those that are not transactional keep a list, in which a partition may be empty.
  std::set<PartitionValues> partitions;
  std::map<std::string, std::string> properties;

  /// Whether it takes MERGE, UPDATE, DELETE and REPLACE.
  [[nodiscard]] bool is_transactional() const { return format.empty() || format == "delta" || format == "iceberg"; }
};

struct SqlFunction : ast::CreateFunction {
  ObjectName place;
  Origin origin;
  bool has_subquery = false;
};

struct Variable {
  /// As declared, so it may be CHAR or VARCHAR.
  Type type;
  NodePtr value;
  ast::ExpressionPtr fallback;
};

class Catalog {
 public:
  template <class Value>
  using ByName = std::map<std::string, Value, std::less<>>;
  /// A temporary view of a file is a TableEntry.
  using Relations = std::map<ObjectName, std::variant<TableEntry, View>>;
  using Entry = Relations::value_type;

  /// A function of the host's by its name in lower case, or null.
  [[nodiscard]] const Function* find_function(std::string_view name) const {
    const auto found = functions.find(name);
    return found == functions.end() ? nullptr : found->second.get();
  }

  /// Replaces a table or view of the same name, and makes the schema of a name such as `sales.orders`.
  void add_table(std::string_view name, StoredTable table);

  /// The names of the host's and the SQL functions, in order.
  [[nodiscard]] std::vector<std::string> function_names() const;
  /// The names of the tables and views, in order.
  [[nodiscard]] std::vector<std::string> relation_names() const;
  /// The error for a name that is neither.
  [[nodiscard]] Error missing_relation(const ast::Name& name) const;
  [[nodiscard]] bool has_schema(const ObjectName& schema) const {
    return schema.schema == "default" || schemas.contains(schema);
  }
  void expect_schema(const ObjectName& schema) const;

  /// A relative path means the one in `first_folder`, where that exists.
  [[nodiscard]] std::filesystem::path locate(const std::filesystem::path& path) const;

  std::filesystem::path first_folder;
  Settings settings;
  /// The settings as they were written.
  ByName<std::string> properties;
  /// Besides these, each catalog has the schema `default`.
  std::set<ObjectName> schemas;
  Relations relations;
  std::map<ObjectName, SqlFunction> sql_functions;
  /// The keys of these two are in lower case.
  ByName<std::shared_ptr<const Function>> functions;
  ByName<Variable> variables;
};

/// A name that the host gives, such as `sales.orders`.
ast::Name split_name(std::string_view name);

}  // namespace iskra::inline catalog
