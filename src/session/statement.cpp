// Queries, and the statements that make, fill and drop tables, views and functions.
#include "session/statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/names.h"
#include "bind/assignment.h"
#include "exec/execute.h"
#include "expr/program.h"
#include "functions/builtins.h"
#include "io/file.h"
#include "plan/optimizer.h"
#include "vector/builder.h"

namespace iskra::inline session {
namespace {

void refuse_duplicates(const Schema& fields, std::string_view condition = "COLUMN_ALREADY_EXISTS") {
  std::set<std::string> seen;
  for (const Field& field : fields) {
    if (!seen.insert(ascii_lower(field.name)).second) {
      throw Error(condition, fmt::format("The name `{}` occurs twice.", field.name));
    }
  }
}

/// Whether CREATE goes on.
bool may_create(bool exists, ast::IfExists if_exists, std::string_view condition, std::string_view name) {
  if (exists && if_exists == ast::IfExists::fail) {
    throw Error(condition, fmt::format("`{}` exists already. Drop it first, or write CREATE OR REPLACE.", name));
  }
  return !exists || if_exists == ast::IfExists::replace;
}

/// For each of the table's columns, the position of its value among those that are named; otherwise their number.
std::vector<std::size_t> value_positions(const Schema& columns, std::span<const std::string> names) {
  std::vector<std::size_t> positions(columns.size(), names.size());
  std::vector<std::string> known;
  for (const Field& column : columns) known.push_back(column.name);
  for (std::size_t i = 0; i < (names.empty() ? columns.size() : names.size()); ++i) {
    const auto is_named = [&](const std::string& name) { return same_name(name, names[i]); };
    const std::size_t column = names.empty() ? i : std::ranges::find_if(known, is_named) - known.begin();
    if (column == columns.size()) {
      throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                  fmt::format("The table has no column `{}`.{}", names[i], suggestion(names[i], known)));
    }
    if (std::exchange(positions[column], i) != names.size()) {
      throw Error("COLUMN_ALREADY_EXISTS", fmt::format("The name `{}` occurs twice.", names[i]));
    }
  }
  return positions;
}

/// Turns the given values into a row for a table with these columns. The columns that are not named get NULL.
void convert_to_row(QueryBinder& query, Relation& rows, const Schema& columns, std::span<const std::string> names,
                    const Span& span) {
  const std::vector<std::size_t> positions = value_positions(columns, names);
  if (const std::size_t wanted = names.empty() ? columns.size() : names.size(); rows.columns.size() != wanted) {
    throw Error(rows.columns.size() < wanted ? "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
                                             : "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS",
                fmt::format("INSERT needs {} columns here, not {}.", wanted, rows.columns.size()));
  }
  ColumnBindings row;
  std::vector<Assignment> casts;
  for (const auto& [name, type] : columns) {
    const std::size_t position = positions[row.size()];
    const NodePtr value = position < rows.columns.size() ? rows.columns[position].node : make_null();
    if (!can_store(value->type, type)) {
      throw Error(
          "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
          fmt::format("`{}` is {}, and takes no {} without a CAST.", name, type.to_sql(), value->type.to_sql()));
    }
    row.push_back({{}, name, query.plans().column_for(assign(query.binder(), value, type, span), casts)});
  }
  rows = {make_project(rows.plan, std::move(casts)), std::move(row)};
}

/// Binds a new function's body over columns of its parameters' types.
void check_function(QueryBinder& query, const ast::CreateFunction& function) {
  Binder& binder = query.binder();
  Schema parameters;
  ColumnBindings columns;
  bool has_defaults = false;
  for (const auto& [field, fallback] : function.parameters) {
    parameters.push_back({field.name, without_lengths(field.type)});
    columns.push_back({{function.name}, field.name, query.plans().new_column(parameters.back())});
    if (fallback) binder.cast(query.bind_alone(*fallback), parameters.back().type, CastStyle::by_mode, fallback->span);
    if (std::exchange(has_defaults, fallback != nullptr) && !fallback) {
      throw Error("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION",
                  fmt::format("`{}` needs a default, since a parameter before it has one.", field.name));
    }
  }
  refuse_duplicates(parameters, "DUPLICATE_ROUTINE_PARAMETER_NAMES");
  if (function.table) {
    refuse_duplicates(function.columns, "DUPLICATE_ROUTINE_RETURNS_COLUMNS");
    query.table_function(function, Relation{nullptr, columns}.output());
    return;
  }
  const Binder::OpenFunction open(binder, function.name);
  const NodePtr body = binder.bind(*function.body, {{columns}});
  if (body->relational) {
    throw Error("USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS",
                "A SQL function cannot hold an aggregate, a window or a generator.");
  }
  if (function.result) binder.cast(body, *function.result, CastStyle::by_mode, function.body->span);
}

}  // namespace

Query Statement::optimized(const Relation& rows) {
  Query query{rows.plan, rows.output()};
  pad_comparisons(query_.binder(), query, query_.plans());
  optimize(query, query_.plans(), tuning_.rewrites);
  return query;
}

Stream Statement::open(const Relation& rows) {
  Query query = optimized(rows);
  return execute({std::move(query), query_.plans().common_tables}, rows.schema(), context_, tuning_);
}

std::vector<NodePtr> Statement::only_row(const Relation& rows) {
  const Stream stream = open(rows);
  std::vector<NodePtr> values;
  while (const std::optional<Batch> batch = stream->next()) {
    if (batch->rows > 1 || !values.empty())
      throw Error("ROW_SUBQUERY_TOO_MANY_ROWS", "The query gives more than one row.", span_);
    for (const Vector& column : batch->columns)
      values.push_back(make_constant(stream->schema()[values.size()].type, {&column, 0}));
  }
  while (values.size() < stream->schema().size()) values.push_back(make_null(stream->schema()[values.size()].type));
  return values;
}

NodePtr Statement::evaluate(const NodePtr& expression) {
  if (!expression->has_subquery) return compute_constant(expression, context_);
  Relation rows{QueryBinder::one_row(), {{.node = query_.plans().new_column_like(expression)}}};
  query_.project(rows.plan, {{rows.columns.front().node, expression}});
  return only_row(rows).front();
}

Stream Statement::listing(Schema columns, const std::vector<std::vector<NodePtr>>& rows) {
  Arena arena;
  Batch batch{.rows = static_cast<Index>(rows.size())};
  for (const Field& column : columns) {
    Builder builder(arena, column.type, batch.rows);
    for (const std::vector<NodePtr>& row : rows) builder.append_cell(row[batch.columns.size()]->constant());
    batch.columns.push_back(builder.finish());
  }
  return open(query_.table(std::make_shared<const StoredTable>(StoredTable{std::move(columns), {owned_copy(batch)}})));
}

Stream Statement::text_listing(std::initializer_list<std::string_view> names,
                               const std::vector<std::vector<std::string>>& rows) {
  Schema columns;
  for (const std::string_view name : names) columns.push_back({std::string(name), Kind::string});
  std::vector<std::vector<NodePtr>> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::string_view text : rows[i]) values[i].push_back(make_literal(text));
  }
  return listing(std::move(columns), values);
}

Stream Statement::operator()(const ast::QueryPtr& query) { return open(query_.query(*query)); }

Stream Statement::operator()(const ast::CreateView& create) {
  const std::string name = ascii_lower(create.view.name);
  View view{create.view, catalog_.settings};
  // A view outlives its statement's parameters.
  const Parameters none;
  Relation rows = QueryBinder(catalog_, none, context_, tuning_.rewrites).view(view);
  view.columns = rows.schema();
  rename(rows.columns, create.view.column_names,
         create.view.column_names.size() > rows.columns.size()
             ? "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
             : "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS");
  refuse_duplicates(rows.schema());
  if (may_create(catalog_.views.contains(name), create.if_exists, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", name)) {
    catalog_.views.insert_or_assign(name, std::move(view));
  }
  return nullptr;
}

TablePtr Statement::make_table(const ast::CreateTable& create) {
  FileSpec spec{.format = ascii_lower(create.format)};
  for (const auto& [key, value] : create.options) spec.options[ascii_lower(key)] = value;
  if (!spec.format.empty() && !is_file_format(spec.format)) {
    throw not_implemented(fmt::format("the format `{}`", spec.format), {}, "The formats are csv, json and parquet.");
  }
  const auto path = spec.options.extract("path");
  const auto table = std::make_shared<StoredTable>(StoredTable{create.columns});
  refuse_duplicates(create.columns);
  if (create.query) {
    if (path) throw not_implemented("a path for a table that a query makes");
    if (!create.columns.empty())
      throw Error("INVALID_SQL_SYNTAX", "A table that a query makes has the query's columns.");
    Relation rows = query_.query(*create.query);
    table->schema = rows.schema();
    refuse_duplicates(table->schema);
    table->chunks = collect_chunks(*open(rows), query_.reads_files(), context_);
  } else if (path) {
    spec.path = path.mapped();
    if (!create.columns.empty()) {
      const Type row = without_lengths(Type::structure(create.columns));
      spec.columns.emplace(row.fields().begin(), row.fields().end());
    }
    table->file = open_file(spec, catalog_.settings, context_);
    table->schema = table->file->schema();
  } else if (create.columns.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA", "A table needs its columns, a query or a path.");
  }
  return table;
}

Stream Statement::operator()(const ast::CreateTable& create) {
  const std::string name = ascii_lower(create.name);
  if (create.is_view) {
    if (may_create(catalog_.views.contains(name), create.if_exists, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", name)) {
      catalog_.views.insert_or_assign(name, make_table(create));
    }
  } else if (may_create(catalog_.tables.contains(name), create.if_exists, "TABLE_OR_VIEW_ALREADY_EXISTS", name)) {
    catalog_.tables.insert_or_assign(name, make_table(create));
  }
  return nullptr;
}

Stream Statement::operator()(const ast::Insert& insert) {
  const std::string name = ascii_lower(insert.table);
  if (catalog_.views.contains(name)) {
    throw Error("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", fmt::format("INSERT needs a table, and `{}` is a view.", name));
  }
  const auto found = catalog_.tables.find(name);
  if (found == catalog_.tables.end()) throw catalog_.missing_relation(name);
  const StoredTable& table = *found->second;
  if (table.file) throw not_implemented("INSERT into a table in files");
  query_.allows_default = true;
  Relation rows = query_.query(*insert.query);
  convert_to_row(query_, rows, table.schema, insert.column_names, span_);
  StoredTable changed{table.schema, insert.overwrite ? std::vector<Batch>() : table.chunks};
  try {
    std::ranges::move(collect_chunks(*open(rows), query_.reads_files(), context_), std::back_inserter(changed.chunks));
  } catch (const Error& error) {
    // Only the casts to the columns' types point at the whole statement.
    const bool overflows =
        error.condition() == "CAST_OVERFLOW" || error.condition().starts_with("NUMERIC_VALUE_OUT_OF_RANGE");
    if (!overflows || error.span().begin != span_.begin) throw;
    throw Error("CAST_OVERFLOW_IN_TABLE_INSERT", error.message());
  }
  found->second = std::make_shared<const StoredTable>(std::move(changed));
  return nullptr;
}

Stream Statement::operator()(const ast::CreateFunction& create) {
  const std::string name = ascii_lower(create.name);
  const bool exists =
      catalog_.sql_functions.contains(name) || catalog_.functions.contains(name) || builtins().find(name) != nullptr;
  if (!may_create(exists, create.if_exists, "ROUTINE_ALREADY_EXISTS", name)) return nullptr;
  check_function(query_, create);
  catalog_.sql_functions.insert_or_assign(name, create);
  return nullptr;
}

Stream Statement::operator()(const ast::Drop& drop) {
  using enum ast::Drop::Object;
  const std::string name = ascii_lower(drop.name);
  if (drop.object == function) {
    if (catalog_.sql_functions.erase(name) != 0 || drop.if_exists) return nullptr;
    throw Error("ROUTINE_NOT_FOUND", fmt::format("There is no SQL function `{}`.", name));
  }
  if (drop.object == variable) {
    if (catalog_.variables.erase(name) != 0 || drop.if_exists) return nullptr;
    throw Error("VARIABLE_NOT_FOUND", fmt::format("There is no variable `{}`.", name));
  }
  if (catalog_.views.erase(name) != 0) return nullptr;
  if (drop.object == view && catalog_.tables.contains(name)) {
    throw Error("WRONG_COMMAND_FOR_OBJECT_TYPE", fmt::format("`{}` is a table; write DROP TABLE.", name));
  }
  if (catalog_.tables.erase(name) == 0 && !drop.if_exists) throw catalog_.missing_relation(name);
  return nullptr;
}

}  // namespace iskra::inline session
