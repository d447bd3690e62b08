// ALTER TABLE, ALTER VIEW and TRUNCATE.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "bind/assignment.h"
#include "session/statement.h"
#include "types/coercion.h"

namespace iskra::inline session {

using Alter = ast::AlterTable;

void Statement::alter(TableEntry& table, const Alter::AddColumns& add) {
  const Relation rows = scan(table);
  Columns values = rows.output();
  for (const ast::Column& column : add.columns) {
    check_column(table, column);
    const std::ptrdiff_t after = table.is_transactional() ? 0 : std::ssize(table.partition_columns);
    table.columns.insert(table.columns.end() - after, column);
    values.insert(values.end() - after, default_of(column));
  }
  refuse_duplicates(schema_of(table.columns), catalog_.settings);
  table.rows = compute_rows(table, rows.plan, values);
}

void Statement::alter(TableEntry& table, const Alter::DropColumns& drop) {
  expect_transactional(table, "DROP COLUMN");
  const Relation rows = scan(table);
  Columns values = rows.output();
  for (const std::string& name : drop.names) {
    const auto is_meant = [&](const ast::Column& column) {
      return catalog_.settings.names_match(column.field.name, name);
    };
    if (drop.if_exists && std::ranges::none_of(table.columns, is_meant)) continue;
    const auto position = static_cast<std::ptrdiff_t>(position_of(table, name));
    if (values.size() == 1 || std::ranges::contains(table.partition_columns, table.columns[position].field.name)) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                  fmt::format("`{}` is a partition column or the last column.", name));
    }
    table.columns.erase(table.columns.begin() + position);
    values.erase(values.begin() + position);
  }
  table.rows = compute_rows(table, rows.plan, values);
}

void Statement::alter(TableEntry& table, const Alter::ChangeColumn& change) {
  const std::size_t position = position_of(table, change.name);
  ast::Column& column = table.columns[position];
  if (change.comment) column.comment = change.comment;
  if (change.fallback) column.fallback = *change.fallback;
  check_column(table, column);
  if (change.comment || change.fallback) return;
  const Relation rows = scan(table);
  if (change.type && *change.type != column.field.type) {
    if (!table.is_transactional() || change.type->is(Kind::string) || !can_up_cast(column.field.type, *change.type)) {
      throw Error("NOT_SUPPORTED_CHANGE_COLUMN", fmt::format("`{}` cannot change from {} to {}.", change.name,
                                                             column.field.type.to_sql(), change.type->to_sql()));
    }
    column.field.type = *change.type;
  }
  if (change.is_required) {
    if (*change.is_required) expect_transactional(table, "SET NOT NULL");
    column.is_required = *change.is_required;
  }
  if (change.new_name) {
    expect_transactional(table, "RENAME COLUMN");
    std::ranges::replace(table.partition_columns, column.field.name, *change.new_name);
    column.field.name = *change.new_name;
    refuse_duplicates(schema_of(table.columns), catalog_.settings, "FIELD_ALREADY_EXISTS");
  }
  Columns values = rows.output();
  values[position] = stored(values[position], table, position);
  table.rows = compute_rows(table, rows.plan, values);
}

void Statement::alter(TableEntry& table, const Alter::ChangePartitions& change) {
  using Form = Alter::ChangePartitions::Form;
  if (table.is_transactional())
    throw Error("INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED",
                "This table's partitions follow its rows. Use DELETE.");
  std::map<std::size_t, NodePtr> previous;
  for (const ast::Partition& partition : change.partitions) {
    const Relation rows = scan(table);
    const auto values = partition_values(table, partition);
    const std::set<PartitionValues> found = partitions_with(table, values);
    const auto whole = whole_partition(table, values);
    if (values.size() != partition.size() || (change.form != Form::drop && !whole))
      throw Error("INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE", "Give a value for each partition column.");
    const bool removes = change.form == Form::drop || (change.form == Form::rename && previous.empty());
    if (removes == found.empty() && !change.is_lenient) {
      throw removes ? Error("PARTITIONS_NOT_FOUND", "There is no such partition.")
                    : Error("PARTITIONS_ALREADY_EXIST", "The partition exists already.");
    }
    if (removes) std::erase_if(table.partitions, [&](const PartitionValues& own) { return found.contains(own); });
    if (!removes && whole) table.partitions.insert(*whole);
    if (change.form == Form::drop) table.rows = rows_without(table, rows, in_partition(rows, values));
    if (change.form == Form::rename && !removes) {
      Columns moved = rows.output();
      for (const auto& [column, value] : values)
        moved[column] = query_.binder().call("if", {in_partition(rows, previous), value, moved[column]});
      table.rows = compute_rows(table, rows.plan, moved);
    }
    previous = values;
  }
}

void Statement::alter(TableEntry& table, const Alter::ChangeProperties& change) {
  for (const auto& [key, value] : change.properties) {
    table.properties.erase(key);
    if (!change.unsets) table.properties.emplace(key, value);
  }
}

void Statement::rename_relation(const ObjectName& place, const ast::Name& name) {
  const ObjectName target{place.catalog, place.schema, catalog_.settings.name_key(name.parts.back())};
  if (name.parts.size() > 1 && lasting_name(name, catalog_.settings) != target)
    throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION", "RENAME stays within a schema.");
  may_create(catalog_.relations.contains(target), ast::IfExists::fail, "TABLE_OR_VIEW_ALREADY_EXISTS", target);
  auto entry = catalog_.relations.extract(place);
  entry.key() = target;
  catalog_.relations.insert(std::move(entry));
}

Stream Statement::operator()(const Alter& alter) {
  Catalog::Entry& entry = relation(alter.name);
  const ObjectName place = entry.first;
  if ((alter.is_view || std::holds_alternative<ast::QueryPtr>(alter.action)) &&
      !std::holds_alternative<View>(entry.second)) {
    throw Error("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", fmt::format("`{}` is a table.", place.text()));
  }
  const auto apply = [&]<class Action>(const Action& action) {
    if constexpr (std::is_same_v<Action, ast::Name>) {
      rename_relation(place, action);
    } else if constexpr (std::is_same_v<Action, ast::QueryPtr>) {
      entry.second = make_view(place, action, {});
    } else {
      if (alter.is_view) throw not_implemented("this form of ALTER VIEW", span_);
      TableEntry changed = table(alter.name);
      this->alter(changed, action);
      entry.second = std::move(changed);
    }
  };
  std::visit(apply, alter.action);
  return nullptr;
}

Stream Statement::operator()(const ast::Truncate& truncate) {
  TableEntry& target = table(truncate.table);
  const Relation rows = scan(target);
  const auto values = partition_values(target, truncate.partition);
  if (whole_partition(target, values) && partitions_with(target, values).empty())
    throw Error("PARTITIONS_NOT_FOUND", "There is no such partition.");
  target.rows = rows_without(target, rows, in_partition(rows, values));
  return nullptr;
}

}  // namespace iskra::inline session
