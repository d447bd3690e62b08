// One statement while it runs.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bind/query/query_binder.h"
#include "exec/execution.h"

namespace iskra::inline session {

using Stream = std::unique_ptr<BatchStream>;

/// Each kind of statement gives its rows, or null where it has none. One that throws has changed nothing.
class Statement {
 public:
  Statement(Catalog& catalog, const Parameters& parameters, const Tuning& tuning, QueryContext& context)
      : catalog_(catalog), tuning_(tuning), context_(context), query_(catalog, parameters, context, tuning.rewrites) {}

  /// A bare expression runs over the rows of `table`, where one is named.
  Stream run(std::string_view text, std::string_view table = {});

 private:
  /// Makes a change that was computed before. It does not fail.
  using Commit = std::function<void()>;
  class MergeBinder;

  // statement.cpp
  Stream operator()(const ast::QueryPtr& query);
  Query optimized(const Relation& rows);
  Stream open(const Relation& rows);
  /// The value of an expression that reads no row, as a constant.
  NodePtr evaluate(const NodePtr& expression);
  /// The values of a query that may give one row, or else NULLs.
  std::vector<NodePtr> only_row(const Relation& rows);
  Stream listing(Schema columns, const std::vector<std::vector<NodePtr>>& rows);
  Stream text_listing(std::initializer_list<std::string_view> names, const std::vector<std::vector<std::string>>& rows);
  /// Binds a query in which the word DEFAULT may stand for the value at its position among these.
  Relation query_with_defaults(const ast::Query& query, std::span<const ast::ExpressionPtr> defaults);
  /// These throw where there is no such thing.
  Catalog::Entry& relation(const ast::Name& name);
  TableEntry& table(const ast::Name& name);

  // preprocess.cpp
  std::shared_ptr<const ast::Statement> parse(std::string_view text);
  std::string identifier(std::span<const std::string_view> tokens, int& markers);

  // schemas.cpp
  Stream operator()(const ast::CreateSchema& create);
  Stream operator()(const ast::AlterSchema& alter);
  Stream operator()(const ast::Use& use);
  Stream operator()(const ast::Drop& drop);
  Stream operator()(const ast::Maintain& maintain);
  void drop_schema(const ast::Drop& drop);
  void drop_function(const ast::Drop& drop);
  /// The full name of something new.
  [[nodiscard]] ObjectName place_for(const ast::Name& name, ast::Lifetime lifetime) const;

  // views.cpp
  Stream operator()(const ast::CreateView& create);
  Stream operator()(const ast::CreateFunction& create);
  View make_view(const ObjectName& place, const ast::QueryPtr& query, const std::vector<ast::Column>& listed);

  // tables.cpp
  Stream operator()(const ast::CreateTable& create);
  TableEntry define_table(const ast::CreateTable& create, const Relation& rows);
  void check_column(const TableEntry& table, const ast::Column& column);

  // alter.cpp
  Stream operator()(const ast::AlterTable& alter);
  Stream operator()(const ast::Truncate& truncate);
  void alter(TableEntry& table, const ast::AlterTable::AddColumns& add);
  void alter(TableEntry& table, const ast::AlterTable::DropColumns& drop);
  void alter(TableEntry& table, const ast::AlterTable::ChangeColumn& change);
  void alter(TableEntry& table, const ast::AlterTable::ChangePartitions& change);
  static void alter(TableEntry& table, const ast::AlterTable::ChangeProperties& change);
  void rename_relation(const ObjectName& place, const ast::Name& name);

  // table_rows.cpp
  /// The rows of a table that is about to change.
  Relation scan(const TableEntry& table);
  [[nodiscard]] std::size_t position_of(const TableEntry& table, std::string_view column) const;
  NodePtr default_of(const ast::Column& column);
  /// A value on its way into a column.
  NodePtr stored(const NodePtr& value, const TableEntry& table, std::size_t column);
  /// Computes a value for each of the table's columns, over the rows of a plan.
  TablePtr compute_rows(const TableEntry& table, PlanPtr plan, const Columns& values);
  /// The rows for which a condition is not true.
  TablePtr rows_without(const TableEntry& table, const Relation& rows, const NodePtr& condition);
  /// The values that PARTITION (...) gives, by their columns' positions.
  std::map<std::size_t, NodePtr> partition_values(const TableEntry& table, const ast::Partition& partition);
  NodePtr in_partition(const Relation& rows, const std::map<std::size_t, NodePtr>& values);
  std::set<PartitionValues> partitions_in(const TableEntry& table, const TablePtr& rows);
  /// Those of the table's partitions that have these values.
  std::set<PartitionValues> partitions_with(const TableEntry& table, const std::map<std::size_t, NodePtr>& values);
  /// Nothing unless there is a value for each partition column.
  std::optional<PartitionValues> whole_partition(const TableEntry& table, const std::map<std::size_t, NodePtr>& values);
  std::optional<std::string> text_of(const NodePtr& value);

  // insert.cpp
  Stream operator()(const ast::Inserts& inserts);
  Commit prepare(const ast::Insert& insert);
  TablePtr inserted_rows(const ast::Insert& insert, const TableEntry& target, std::map<std::size_t, NodePtr> values);
  TablePtr outside_partitions(const TableEntry& target, const TablePtr& added);

  // merge.cpp
  Stream operator()(const ast::Merge& merge);

  // write_folder.cpp
  void write_folder(const Relation& rows, const std::string& format, const ast::Properties& properties,
                    std::span<const std::string> partition_columns, bool replaces);

  // settings.cpp
  Stream operator()(const ast::Set& set);
  Stream operator()(const ast::Reset& reset);
  std::string zone_name(const ast::Expression& zone);

  // variables.cpp
  Stream operator()(const ast::Declare& declare);
  Stream operator()(const ast::SetVariables& set);
  Stream operator()(const ast::ExecuteImmediate& execute);
  Parameters arguments_of(const ast::ExecuteImmediate& execute, bool by_position);

  // inspect.cpp
  Stream operator()(const ast::DescribeQuery& describe);
  Stream operator()(const ast::DescribeTable& describe);
  Stream operator()(const ast::DescribeFunction& describe);
  Stream operator()(const ast::Show& show);
  Stream operator()(const ast::Explain& explain);
  std::vector<ast::Column> columns_of(const ast::Name& name);
  Stream show_relations(const ast::Show& show);
  Stream show_partitions(const ast::Show& show);
  Stream show_properties(const ast::Show& show);

  Catalog& catalog_;

  const Tuning& tuning_;
  QueryContext& context_;
  Span span_;
  QueryBinder query_;
  /// The EXECUTE IMMEDIATE statements around this one.
  int depth_ = 0;
};

/// The settings that a session starts with.
Settings settings_of(const Options& options);
/// A setting's or a `${name}`'s value, if it has one.
std::optional<std::string> setting_value(const Catalog& catalog, std::string_view key);
/// A variable's key in the catalog.
std::string variable_key(const ast::Name& name);

ast::QueryPtr select_from(ast::ExpressionPtr item, std::string_view table);
Schema schema_of(std::span<const ast::Column> columns);
bool is_default_word(const ast::Expression& expression);
void refuse_duplicates(const Schema& fields, const Settings& settings,
                       std::string_view condition = "COLUMN_ALREADY_EXISTS");
/// Whether CREATE goes on.
bool may_create(bool exists, ast::IfExists if_exists, std::string_view condition, const ObjectName& name);
/// These throw for a table that does not take the operation.
void expect_transactional(const TableEntry& table, std::string_view operation);
void expect_partitioned(const TableEntry& table, std::string_view condition);

}  // namespace iskra::inline session
