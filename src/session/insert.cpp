// INSERT.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "session/statement.h"

namespace iskra::inline session {
namespace {

bool reads_table(const PlanPtr& plan, std::span<const Query> common_tables, const TablePtr& table) {
  bool reads = false;
  const auto look = [&](const Plan& part) {
    reads = reads || (part.is<logical::Scan>() && part.as<logical::Scan>()->table == table);
  };
  for_each_operator(*plan, look);
  for (const Index common : common_tables_of(*plan, common_tables))
    for_each_operator(*common_tables[common].plan, look);
  return reads;
}

}  // namespace

/// `values` has those of the static partition columns.
TablePtr Statement::inserted_rows(const ast::Insert& insert, const TableEntry& target,
                                  std::map<std::size_t, NodePtr> values) {
  // For each of the query's columns, its position in the table.
  std::vector<std::size_t> positions;
  for (const std::string& name : insert.column_names) positions.push_back(position_of(target, name));
  for (std::size_t i = 0; i < target.columns.size() && insert.column_names.empty() && !insert.by_name; ++i) {
    if (!values.contains(i)) positions.push_back(i);
  }
  std::vector<ast::ExpressionPtr> defaults;
  for (const std::size_t position : positions) defaults.push_back(target.columns[position].fallback);
  const Relation rows = query_with_defaults(*insert.query, defaults);
  for (std::size_t i = 0; insert.by_name && i < rows.columns.size(); ++i) {
    try {
      positions.push_back(position_of(target, rows.columns[i].name));
    } catch (const Error& error) {
      throw Error("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS", error.message());
    }
  }
  if (rows.columns.size() != positions.size()) {
    throw Error(!values.empty() && insert.column_names.empty() ? "INSERT_PARTITION_COLUMN_ARITY_MISMATCH"
                : rows.columns.size() < positions.size()       ? "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
                                                               : "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS",
                fmt::format("INSERT needs {} columns here, not {}.", positions.size(), rows.columns.size()));
  }
  const bool is_dynamic = catalog_.settings.overwrites_dynamically && values.size() < target.partition_columns.size();
  if (insert.overwrite && !target.is_transactional() && !is_dynamic &&
      reads_table(rows.plan, query_.plans().common_tables, target.rows)) {
    throw Error("UNSUPPORTED_OVERWRITE.TABLE",
                fmt::format("A {} table cannot be overwritten by a query that reads it.", target.format));
  }
  const bool has_static = !values.empty();
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (values.emplace(positions[i], stored(rows.columns[i].node, target, positions[i])).second) continue;
    throw Error(has_static ? "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS" : "COLUMN_ALREADY_EXISTS",
                fmt::format("`{}` is given two values.", target.columns[positions[i]].field.name));
  }
  Columns row;
  for (const ast::Column& column : target.columns)
    row.push_back(values.contains(row.size()) ? values[row.size()] : default_of(column));
  return compute_rows(target, rows.plan, row);
}

/// The table's rows in the partitions to which none is added.
TablePtr Statement::outside_partitions(const TableEntry& target, const TablePtr& added) {
  const Relation old = scan(target);
  const Relation fresh = query_.table(added);
  logical::Join join{JoinType::anti};
  for (const std::string& name : target.partition_columns) {
    const std::size_t column = position_of(target, name);
    join.conditions.push_back(query_.binder().call("<=>", {old.columns[column].node, fresh.columns[column].node}));
  }
  return compute_rows(target, make_plan(std::move(join), {old.plan, fresh.plan}), old.output());
}

Statement::Commit Statement::prepare(const ast::Insert& insert) {
  TableEntry& target = table(insert.table);
  const Relation old = scan(target);
  if (insert.replace_where) expect_transactional(target, "REPLACE WHERE");
  const std::map<std::size_t, NodePtr> values = partition_values(target, insert.partition);
  const TablePtr added = inserted_rows(insert, target, values);
  if (insert.if_not_exists && !partitions_with(target, values).empty()) return [] {};

  TablePtr kept;
  std::set<PartitionValues> dropped;
  if (insert.replace_where) {
    const auto condition = [&](const Relation& rows) {
      NodePtr test = query_.bind_alone(*insert.replace_where, rows.columns);
      expect_condition(*test, insert.replace_where->span);
      return test;
    };
    const Relation fresh = query_.table(added);
    if (target.format != "iceberg" && rows_without(target, fresh, condition(fresh))->estimated_rows() > 0) {
      throw Error("DELTA_REPLACE_WHERE_MISMATCH", "Each row that is written must meet this condition.",
                  insert.replace_where->span);
    }
    kept = rows_without(target, old, condition(old));
  } else if (insert.overwrite && catalog_.settings.overwrites_dynamically &&
             values.size() < target.partition_columns.size()) {
    kept = outside_partitions(target, added);
  } else if (insert.overwrite) {
    kept = rows_without(target, old, in_partition(old, values));
    dropped = partitions_with(target, values);
  }
  std::set<PartitionValues> made = partitions_in(target, added);
  if (const auto whole = whole_partition(target, values)) made.insert(*whole);
  return [&target, kept, added, dropped, made] {
    target.rows = concatenate(kept ? *kept : *target.rows, *added);
    for (const PartitionValues& partition : dropped) target.partitions.erase(partition);
    target.partitions.insert(made.begin(), made.end());
  };
}

Stream Statement::operator()(const ast::Inserts& inserts) {
  query_.define(*inserts.with);
  std::vector<Commit> commits;
  for (const ast::Insert& insert : inserts.inserts) {
    if (!insert.table.parts.empty()) {
      commits.push_back(prepare(insert));
    } else if (inserts.inserts.size() == 1) {
      write_folder(query_.query(*insert.query), insert.format, insert.options, {}, true);
    } else {
      throw not_implemented("a directory among several INSERTs");
    }
  }
  for (const Commit& commit : commits) commit();
  return nullptr;
}

}  // namespace iskra::inline session
