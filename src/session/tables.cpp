// CREATE TABLE.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "bind/assignment.h"
#include "io/file.h"
#include "session/statement.h"

namespace iskra::inline session {
namespace {

/// Spark moves the partition columns of a table of plain files to the end.
void place_partition_columns(TableEntry& table, const Settings& settings) {
  for (std::string& name : table.partition_columns) {
    const auto column = std::ranges::find_if(
        table.columns, [&](const ast::Column& own) { return settings.names_match(own.field.name, name); });
    if (column == table.columns.end())
      throw Error("COLUMN_NOT_DEFINED_IN_TABLE",
                  fmt::format("The table has no column `{}` to be partitioned by.", name));
    if (column->field.type.is_nested())
      throw Error("INVALID_PARTITION_COLUMN_DATA_TYPE",
                  fmt::format("`{}` is nested, so it cannot name a partition.", name));
    name = column->field.name;
    if (!table.is_transactional()) std::rotate(column, column + 1, table.columns.end());
  }
  if (!table.columns.empty() && table.partition_columns.size() >= table.columns.size()) {
    throw Error("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table needs a column that is no partition column.");
  }
}

}  // namespace

void expect_transactional(const TableEntry& table, std::string_view operation) {
  if (table.is_transactional()) return;
  throw Error(
      "UNSUPPORTED_FEATURE.TABLE_OPERATION",
      fmt::format("A {} table does not take {}. Make it USING delta, which --dialect databricks does by default.",
                  table.format, operation));
}

void expect_partitioned(const TableEntry& table, std::string_view condition) {
  if (table.partition_columns.empty()) throw Error(condition, "The table has no partition columns.");
}

void Statement::check_column(const TableEntry& table, const ast::Column& column) {
  const auto& [name, type] = column.field;
  if (table.format == "csv" && type.is_nested()) {
    throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                fmt::format("CSV cannot hold `{}`, which is {}.", name, type.to_sql()));
  }
  if (!column.fallback) return;
  const Scoped hidden(query_.binder().parameters, nullptr);
  std::string_view reason = "UNRESOLVED_EXPRESSION";
  try {
    const NodePtr value = query_.bind_alone(*column.fallback);
    reason = "NOT_CONSTANT";
    if (!value->is_foldable()) throw Error("INVALID_DEFAULT_VALUE", "It is no constant.");
    reason = "DATA_TYPE";
    evaluate(default_of(column));
  } catch (const Error& error) {
    if (stops_the_query(error) || error.condition() == not_implemented_condition) throw;
    throw Error(fmt::format("INVALID_DEFAULT_VALUE.{}", reason),
                fmt::format("The default of `{}` is not valid. {}", name, error.message()), column.fallback->span);
  }
}

/// All but the rows.
TableEntry Statement::define_table(const ast::CreateTable& create, const Relation& rows) {
  const Settings& settings = catalog_.settings;
  TableEntry entry{.format = create.format, .columns = create.columns, .partition_columns = create.partition_columns};
  entry.properties = {create.properties.begin(), create.properties.end()};
  if (create.like) {
    entry.columns = columns_of(*create.like);
    if (const auto* model = std::get_if<TableEntry>(&relation(*create.like).second)) {
      entry.partition_columns = model->partition_columns;
      if (entry.format.empty()) entry.format = model->format;
    }
  }
  if (entry.format.empty()) entry.format = settings.dialect == Dialect::databricks ? "delta" : "parquet";
  if (!entry.is_transactional() && entry.format != "orc" && !is_file_format(entry.format)) {
    throw not_implemented(fmt::format("the format `{}`", entry.format), {},
                          "The formats are csv, json, parquet, xml, and in memory also delta, iceberg and orc.");
  }
  if (create.query && !entry.columns.empty())
    throw Error("INVALID_SQL_SYNTAX", "A table that a query makes has the query's columns.");
  for (const Field& field : rows.schema()) entry.columns.push_back({field});
  refuse_duplicates(schema_of(entry.columns), settings);
  place_partition_columns(entry, settings);
  for (const std::string& column : create.layout_columns) std::ignore = position_of(entry, column);
  for (const ast::Column& column : entry.columns) {
    if (create.lifetime == ast::Lifetime::lasting) check_column(entry, column);
  }
  return entry;
}

Stream Statement::operator()(const ast::CreateTable& create) {
  const ObjectName place = place_for(create.name, create.lifetime);
  const auto found = catalog_.relations.find(place);
  const bool exists = found != catalog_.relations.end();
  if (create.must_exist && !exists) throw catalog_.missing_relation(create.name);
  if (!may_create(exists, create.if_exists,
                  place.is_temporary() ? "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS" : "TABLE_OR_VIEW_ALREADY_EXISTS", place))
    return nullptr;
  const Relation rows = create.query ? query_.query(*create.query) : Relation();
  TableEntry entry = define_table(create, rows);
  if (create.if_exists == ast::IfExists::replace && !place.is_temporary()) {
    expect_transactional(entry, "REPLACE");
    if (exists && std::holds_alternative<View>(found->second))
      throw Error("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "No table replaces a view.");
  }
  FileSpec spec{.format = entry.format};
  for (const auto& [key, value] : create.options) spec.options[ascii_lower(key)] = value;
  if (const auto path = spec.options.extract("path")) {
    if (!is_file_format(entry.format))
      throw not_implemented(fmt::format("a LOCATION for a table USING {}", entry.format));
    if (create.query) write_folder(rows, entry.format, create.options, entry.partition_columns, false);
    spec.path = create.query ? std::filesystem::path(path.mapped()) : catalog_.locate(path.mapped());
    if (!entry.columns.empty()) {
      const Type row = without_lengths(Type::structure(schema_of(entry.columns)));
      spec.columns.emplace(row.fields().begin(), row.fields().end());
    }
    const auto file = open_file(spec, catalog_.settings, context_);
    entry.rows = std::make_shared<const StoredTable>(StoredTable{.schema = file->schema(), .file = file});
    entry.columns.clear();
    for (const Field& field : file->schema()) entry.columns.push_back({field});
  } else if (create.query) {
    Columns values(entry.columns.size());
    for (const ColumnBinding& column : rows.columns) {
      const std::size_t position = position_of(entry, column.name);
      values[position] = stored(column.node, entry, position);
    }
    entry.rows = compute_rows(entry, rows.plan, values);
  } else if (entry.columns.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA", "A table needs its columns, a query or a path.");
  } else {
    entry.rows = std::make_shared<const StoredTable>(StoredTable{schema_of(entry.columns)});
  }
  if (!entry.rows->file) entry.partitions = partitions_in(entry, entry.rows);
  catalog_.relations.insert_or_assign(place, std::move(entry));
  return nullptr;
}

}  // namespace iskra::inline session
