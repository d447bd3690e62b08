// What the statements that change a table's rows share.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "bind/assignment.h"
#include "session/statement.h"
#include "types/coercion.h"

namespace iskra::inline session {

Relation Statement::scan(const TableEntry& table) {
  if (table.rows->file) throw not_implemented("changing a table in files");
  return query_.table(table.rows);
}

std::size_t Statement::position_of(const TableEntry& table, std::string_view column) const {
  std::vector<std::string> names;
  for (const ast::Column& own : table.columns) {
    if (catalog_.settings.names_match(own.field.name, column)) return names.size();
    names.push_back(own.field.name);
  }
  throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
              fmt::format("The table has no column `{}`.{}", column, suggestion(column, names)));
}

NodePtr Statement::default_of(const ast::Column& column) {
  return assign(query_.binder(), column.fallback ? query_.bind_alone(*column.fallback) : make_null(), column.field.type,
                span_);
}

NodePtr Statement::stored(const NodePtr& value, const TableEntry& table, std::size_t column) {
  Binder& binder = query_.binder();
  const auto& [name, type] = table.columns[column].field;
  const StorePolicy policy = catalog_.settings.store_policy;
  NodePtr result = value;
  if (policy == StorePolicy::legacy) {
    const Scoped lenient(binder.settings.mode, Mode::legacy);
    result = binder.cast(value, without_lengths(type), CastStyle::by_mode, span_);
  } else if (!(policy == StorePolicy::strict ? can_up_cast(value->type, without_lengths(type))
                                             : can_store(value->type, type))) {
    throw Error("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
                fmt::format("`{}` is {}, and takes no {} without a CAST.", name, type.to_sql(), value->type.to_sql()));
  }
  result = assign(binder, result, type, span_);
  // A folder's name cannot tell an empty text from NULL.
  const bool names_folder =
      type.is(Kind::string) && !table.is_transactional() && std::ranges::contains(table.partition_columns, name);
  return names_folder ? binder.call("nullif", {result, make_literal<std::string_view>("")}) : result;
}

TablePtr Statement::compute_rows(const TableEntry& table, PlanPtr plan, const Columns& values) {
  Relation rows;
  std::vector<Assignment> assignments;
  for (const NodePtr& value : values) rows.columns.push_back({.node = query_.plans().column_for(value, assignments)});
  query_.project(plan, assignments);
  rows.plan = plan;
  const auto result = std::make_shared<StoredTable>(StoredTable{schema_of(table.columns)});
  try {
    result->chunks = collect_chunks(*open(rows), query_.reads_files(), context_);
  } catch (const Error& error) {
    // Only the casts to the columns' types point at the whole statement.
    const bool overflows =
        error.condition() == "CAST_OVERFLOW" || error.condition().starts_with("NUMERIC_VALUE_OUT_OF_RANGE");
    if (!overflows || error.span().begin != span_.begin) throw;
    throw Error("CAST_OVERFLOW_IN_TABLE_INSERT", error.message());
  }
  // Spark does not enforce NOT NULL in plain files.
  for (std::size_t i = 0; i < values.size() && table.is_transactional(); ++i) {
    if (!table.columns[i].is_required) continue;
    const Relation all = query_.table(result);
    if (!open({make_filter(all.plan, {query_.binder().call("isnull", {all.columns[i].node})}), {all.columns[i]}})
             ->next())
      continue;
    throw Error(table.format == "delta" ? "DELTA_NOT_NULL_CONSTRAINT_VIOLATED" : "NOT_NULL_ASSERT_VIOLATION",
                fmt::format("`{}` is NOT NULL, but a row has NULL there.", table.columns[i].field.name));
  }
  return result;
}

TablePtr Statement::rows_without(const TableEntry& table, const Relation& rows, const NodePtr& condition) {
  Binder& binder = query_.binder();
  PlanPtr plan = rows.plan;
  query_.filter(plan, {binder.call("not", {binder.call("<=>", {condition, make_literal(true)})})});
  return compute_rows(table, plan, rows.output());
}

std::map<std::size_t, NodePtr> Statement::partition_values(const TableEntry& table, const ast::Partition& partition) {
  std::map<std::size_t, NodePtr> values;
  for (const ast::NamedArgument& part : partition) {
    if (std::ranges::none_of(table.partition_columns,
                             [&](const std::string& name) { return catalog_.settings.names_match(name, part.name); })) {
      throw Error("PARTITIONS_NOT_FOUND", fmt::format("`{}` is no partition column of the table.", part.name));
    }
    if (!part.value) continue;
    const std::size_t column = position_of(table, part.name);
    const NodePtr text =
        query_.binder().cast(query_.bind_alone(*part.value), Kind::string, CastStyle::strict, part.value->span);
    const NodePtr value = assign(query_.binder(), text, table.columns[column].field.type, part.value->span);
    if (!values.emplace(column, evaluate(stored(value, table, column))).second)
      throw Error("DUPLICATE_KEY", fmt::format("`{}` has two values.", part.name));
  }
  return values;
}

NodePtr Statement::in_partition(const Relation& rows, const std::map<std::size_t, NodePtr>& values) {
  Conditions conditions = {make_literal(true)};
  for (const auto& [column, value] : values)
    conditions.push_back(query_.binder().call("<=>", {rows.columns[column].node, value}));
  return query_.plans().connect("and", conditions);
}

std::optional<std::string> Statement::text_of(const NodePtr& value) {
  const NodePtr text = evaluate(query_.binder().cast(value, Kind::string, CastStyle::strict, span_));
  return text->is_null() ? std::nullopt : std::optional<std::string>(text->constant().as<std::string_view>());
}

std::set<PartitionValues> Statement::partitions_in(const TableEntry& table, const TablePtr& rows) {
  if (table.partition_columns.empty() || rows->estimated_rows() == 0) return {};
  const Relation all = query_.table(rows);
  Relation keys{all.plan};
  for (const std::string& name : table.partition_columns) keys.columns.push_back(all.columns[position_of(table, name)]);
  query_.make_distinct(keys, span_);
  std::set<PartitionValues> partitions;
  for (const Stream stream = open(keys); const std::optional<Batch> batch = stream->next();) {
    for (Index row = 0; row < batch->rows; ++row) {
      PartitionValues values;
      for (const Vector& column : batch->columns)
        values.push_back(text_of(make_constant(stream->schema()[values.size()].type, {&column, row})));
      partitions.insert(std::move(values));
    }
  }
  return partitions;
}

std::set<PartitionValues> Statement::partitions_with(const TableEntry& table,
                                                     const std::map<std::size_t, NodePtr>& values) {
  std::set<PartitionValues> found =
      table.is_transactional() || table.rows->file ? partitions_in(table, table.rows) : table.partitions;
  for (std::size_t i = 0; i < table.partition_columns.size(); ++i) {
    const auto value = values.find(position_of(table, table.partition_columns[i]));
    if (value == values.end()) continue;
    std::erase_if(
        found, [i, text = text_of(value->second)](const PartitionValues& partition) { return partition[i] != text; });
  }
  return found;
}

std::optional<PartitionValues> Statement::whole_partition(const TableEntry& table,
                                                          const std::map<std::size_t, NodePtr>& values) {
  if (values.empty() || values.size() != table.partition_columns.size()) return std::nullopt;
  PartitionValues partition;
  for (const std::string& name : table.partition_columns)
    partition.push_back(text_of(values.at(position_of(table, name))));
  return partition;
}

}  // namespace iskra::inline session
