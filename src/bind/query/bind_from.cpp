// What may stand after FROM.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/names.h"
#include "bind/assignment.h"
#include "bind/query/query_binder.h"
#include "expr/program.h"
#include "functions/builtins.h"
#include "io/file.h"
#include "types/coercion.h"
#include "vector/builder.h"

namespace iskra::inline bind {
namespace {

std::size_t named_width(std::size_t width, std::size_t named_columns) {
  return named_columns == 0 ? width : named_columns;
}

/// Spark widens the values of a column pair by pair, and never to a string.
Type column_type(std::span<const NodePtr> cells, std::size_t column, std::size_t width, Mode mode) {
  Type type;
  for (std::size_t i = column; i < cells.size(); i += width) {
    if (cells[i]->type == type) continue;
    const std::optional<Type> wider = wider_type(std::array{type, cells[i]->type}, mode, false);
    if (!wider) {
      throw Error(
          "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
          fmt::format("Column {} of VALUES has both {} and {}.", column + 1, type.to_sql(), cells[i]->type.to_sql()));
    }
    type = *wider;
  }
  return type;
}

NodePtr inline_value(const NodePtr& value, QueryContext& context) try {
  return compute_constant(value, context);
} catch (const Error& error) {
  if (stops_the_query(error)) throw;
  throw Error("INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION",
              fmt::format("A value of VALUES fails with {}: {}", error.condition(), error.message()), error.span());
}

std::int64_t range_argument(QueryBinder& query, const ast::Expression& argument) {
  const NodePtr value = query.bind_alone(argument);
  if (!value->is_foldable()) throw Error("NON_FOLDABLE_ARGUMENT", "`range` takes constants.", argument.span);
  if (value->type.is_numeric() || value->type.is(Kind::string)) {
    const NodePtr number =
        compute_constant(query.binder().cast(value, Kind::int64, CastStyle::by_mode, argument.span), query.context());
    if (!number->is_null()) return number->constant().as<std::int64_t>();
  }
  throw Error("UNEXPECTED_INPUT_TYPE", "`range` takes numbers that are not NULL.", argument.span);
}

void check_generator(const Node& generator) {
  refuse_nested_generator(*generator.arguments.front());
  refuse_relational(*generator.arguments.front(), "FROM");
}

/// A table in memory of constants, row by row, and of these types.
TablePtr constant_table(Binder& binder, std::span<const NodePtr> cells, const Schema& schema) {
  Arena arena(&binder.context().tracker());
  Batch batch{.rows = static_cast<Index>(cells.size() / schema.size())};
  for (const Field& column : schema) {
    Builder builder(arena, column.type, batch.rows);
    for (std::size_t i = batch.columns.size(); i < cells.size(); i += schema.size()) {
      builder.append_copy(
          inline_value(binder.cast(cells[i], column.type, CastStyle::by_mode, cells[i]->span), binder.context())
              ->constant());
    }
    batch.columns.push_back(builder.finish());
  }
  return std::make_shared<const StoredTable>(StoredTable{schema, {owned_copy(batch)}});
}

}  // namespace

PlanPtr QueryBinder::one_row() { return make_plan(logical::RangeScan()); }

Relation QueryBinder::from(const ast::From& from) {
  Relation rows = relation(from.first);
  for (const ast::From::Step& step : from.steps) std::visit([&](const auto& form) { extend(rows, form); }, step);
  return rows;
}

Relation QueryBinder::relation(const ast::Relation& relation) try {
  const auto* name = std::get_if<ast::Name>(&relation.form);
  const auto* subquery = std::get_if<ast::QueryPtr>(&relation.form);
  const auto* joined = std::get_if<ast::FromPtr>(&relation.form);
  const auto* literal = std::get_if<ast::Values>(&relation.form);
  const std::size_t named_columns = relation.column_names.size();
  Relation rows = name != nullptr       ? named(*name)
                  : subquery != nullptr ? query(**subquery)
                  : joined != nullptr   ? from(**joined)
                  : literal != nullptr  ? values(*literal, named_columns)
                                        : table_function(*std::get<ast::ExpressionPtr>(relation.form), named_columns);
  if (!relation.alias.empty()) {
    rows.qualify({relation.alias});
  } else if (subquery != nullptr) {
    rows.qualify({});
  }
  if (named_columns > 0) rows.drop_hidden();
  rename(rows.columns, relation.column_names, "ASSIGNMENT_ARITY_MISMATCH");
  if (relation.sample) extend(rows, *relation.sample);
  return rows;
} catch (const Error& error) {
  if (error.span().source) throw;
  throw error.at(relation.span);
}

[[gnu::noinline]] Relation QueryBinder::named(const ast::Name& name) {
  if (std::optional<Relation> rows = name.parts.size() == 1 ? common_query(name.parts[0]) : std::nullopt) {
    rows->qualify(name.parts);
    return std::move(*rows);
  }
  const Catalog::Entry* entry = binder_.find_relation(name);
  if (entry == nullptr) return file(name);
  const auto* definition = std::get_if<View>(&entry->second);
  Relation rows = definition != nullptr ? view(entry->first, *definition)
                                        : table(std::get<TableEntry>(entry->second).rows, name.parts.back());
  if (definition != nullptr)
    rename(rows.columns, definition->definition.column_names, "INCOMPATIBLE_VIEW_SCHEMA_CHANGE");
  // A temporary view of a file has no `_metadata`.
  if (entry->first.is_temporary()) rows.drop_hidden();
  rows.qualify(entry->first.parts());
  return rows;
}

[[gnu::noinline]] Relation QueryBinder::file(const ast::Name& name) {
  const std::string format = ascii_lower(name.parts[0]);
  if (name.parts.size() != 2 || !is_file_format(format)) throw binder_.catalog().missing_relation(name);
  const auto opened =
      open_file({.path = binder_.catalog().locate(name.parts[1]), .format = format}, binder_.settings, context());
  Relation rows = table(std::make_shared<const StoredTable>(StoredTable{.schema = opened->schema(), .file = opened}),
                        fmt::format("{}", fmt::join(name.parts, ".")));
  rows.qualify(name.parts);
  return rows;
}

[[gnu::noinline]] Relation QueryBinder::table(const TablePtr& table, const std::string& name) {
  reads_files_ = reads_files_ || table->file != nullptr;
  Relation rows;
  for (const Field& field : table->schema) {
    rows.columns.push_back({{}, field.name, plans_.new_column({field.name, without_lengths(field.type)})});
    std::optional<Error> fault = table->file ? table->file->fault_of(field) : std::nullopt;
    if (!table->faults.empty()) fault = table->faults[rows.columns.size() - 1];
    if (fault) binder_.unreadable.emplace(rows.columns.back().node, *fault);
  }
  Columns scanned = rows.output();
  if (table->file) {
    const Field metadata = table->file->metadata_column();
    scanned.push_back(plans_.new_column(metadata));
    rows.columns.push_back({.name = metadata.name, .node = scanned.back(), .is_hidden = true, .is_metadata = true});
  }
  rows.plan = make_plan(logical::Scan{table, select_all(std::move(scanned)), name});
  return rows;
}

[[gnu::noinline]] Relation QueryBinder::values(const ast::Values& values, std::size_t named_columns) {
  const std::size_t width = named_width(values.rows.front().size(), named_columns);
  const Scope names = scope({});
  std::vector<NodePtr> cells;
  for (const std::vector<ast::ExpressionPtr>& row : values.rows) {
    if (row.size() != width) {
      throw Error("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                  fmt::format("This row of VALUES should have {} values, not {}.", width, row.size()),
                  row.front()->span);
    }
    for (const ast::ExpressionPtr& value : row) {
      cells.push_back(binder_.bind(*value, names));
      if (cells.back()->is_foldable()) continue;
      if (cells.back()->has_subquery)
        throw unsupported_subquery("SCALAR_SUBQUERY_IN_VALUES", "VALUES takes no subquery.", value->span);
      throw Error("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "VALUES takes constants.",
                  value->span);
    }
  }
  Schema schema;
  for (std::size_t column = 0; column < width; ++column) {
    schema.push_back({fmt::format("col{}", column + 1), column_type(cells, column, width, binder_.settings.mode)});
  }
  return table(constant_table(binder_, cells, schema), "VALUES");
}

[[gnu::noinline]] Relation QueryBinder::table_function(const ast::Expression& call, std::size_t named_columns) {
  const ast::Call& form = *call.as<ast::Call>();
  const std::string& name = form.function;

  Relation rows;
  if (const SqlFunction* defined = binder_.find_sql_function(form)) {
    if (!defined->table) throw Error("NOT_A_TABLE_FUNCTION", fmt::format("`{}` gives a value, not rows.", name));
    std::vector<NodePtr> values;
    for (const Bound& argument : binder_.bind_arguments(*defined, form, scope({}), call.span)) {
      refuse_relational(*argument.node, "FROM");
      values.push_back(argument.node);
    }
    const Binder::Within within(binder_, defined->origin);
    rows = table_function(*defined, values);
  } else if (name == "range" && form.qualifier.empty()) {
    rows = range(form);
  } else {
    const bool is_known = builtins().find(name) != nullptr || is_unsupported_function(name);
    const NodePtr generator = is_known ? binder_.bind(call, scope({})) : nullptr;
    if (!generator || !generator->is<GeneratorCall>()) {
      throw Error("UNRESOLVABLE_TABLE_VALUED_FUNCTION", fmt::format("There is no table function `{}`.", name));
    }
    check_generator(*generator);
    rows.plan = one_row();
    rows.columns = generate(rows.plan, generator, {}, false);
  }
  if (named_width(rows.columns.size(), named_columns) != rows.columns.size()) {
    throw Error("NUM_TABLE_VALUE_ALIASES_MISMATCH",
                fmt::format("`{}` gives {} columns here, not {}.", name, rows.columns.size(), named_columns));
  }
  return rows;
}

Relation QueryBinder::table_function(const SqlFunction& function, std::span<const NodePtr> values) {
  ColumnBindings parameters;
  for (const NodePtr& value : values)
    parameters.push_back({{function.name}, function.parameters[parameters.size()].field.name, value});
  const Scope names{{std::move(parameters)}};
  OuterScope around([&](std::span<const std::string> parts) { return names.find(parts); }, plans_, false);
  const Binder::OpenFunction open(binder_, function);
  const auto hidden = hide_common_queries();
  Relation rows = nested_query(*function.table, &around);
  const Schema& declared = function.columns;
  if (!declared.empty() && declared.size() != rows.columns.size()) {
    throw Error("USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH",
                fmt::format("`{}` declares {} columns, but its query gives {}.", function.name, declared.size(),
                            rows.columns.size()));
  }
  std::vector<Assignment> casts;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const NodePtr value =
        binder_.cast(rows.columns[i].node, without_lengths(declared[i].type), CastStyle::by_mode, function.table->span);
    rows.columns[i] = {{}, declared[i].name, plans_.column_for(value, casts)};
  }
  rows.plan = make_project(rows.plan, std::move(casts));
  rows.qualify({function.name});
  return rows;
}

Relation QueryBinder::range(const ast::Call& call) {
  if (call.arguments.empty() || call.arguments.size() > 4 || !call.named_arguments.empty()) {
    throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "Write range(end) or range(start, end, step?, partitions?).");
  }
  std::array<std::int64_t, 4> given = {0, 0, 1, 1};
  std::ranges::transform(call.arguments, given.begin() + (call.arguments.size() == 1 ? 1 : 0),
                         [this](const ast::ExpressionPtr& argument) { return range_argument(*this, *argument); });
  const auto [start, end, step, partitions] = given;
  if (step == 0) throw Error("FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.");
  const Int128 distance = step > 0 ? Int128{end} - start : Int128{start} - end;
  const Int128 stride = step > 0 ? Int128{step} : -Int128{step};
  const std::uint64_t count = distance <= 0 ? 0 : static_cast<std::uint64_t>((distance - 1) / stride + 1);
  const NodePtr id = plans_.new_column({"id", Kind::int64});
  return {make_plan(logical::RangeScan{select_all({id}), start, step, count}), {{{}, "id", id}}};
}

ColumnBindings QueryBinder::generated_columns(const Node& generator, std::span<const std::string> names) try {
  ColumnBindings columns;
  for (const Field& field : generator.type.element().fields())
    columns.push_back({{}, field.name, plans_.new_column(field)});
  rename(columns, names, "UDTF_ALIAS_NUMBER_MISMATCH");
  return columns;
} catch (const Error& error) {
  throw error.at(generator.span);
}

void QueryBinder::unnest(PlanPtr& plan, const NodePtr& array, const ColumnBindings& columns, bool outer) {
  std::vector<Assignment> assignments;
  const logical::Generate generate{plans_.column_for(array, assignments),
                                   select_all(Relation{nullptr, columns}.output()), outer};
  project(plan, assignments);
  plan = make_plan(generate, {plan});
}

ColumnBindings QueryBinder::generate(PlanPtr& plan, const NodePtr& generator, std::span<const std::string> names,
                                     bool outer) {
  ColumnBindings columns = generated_columns(*generator, names);
  unnest(plan, generator->arguments.front(), columns, outer || generator->as<GeneratorCall>()->outer);
  return columns;
}

void QueryBinder::extend(Relation& rows, const ast::LateralView& view) {
  const NodePtr generator = binder_.bind(*view.generator, scope({rows.columns}));
  if (!generator->is<GeneratorCall>()) {
    throw Error("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "A lateral view takes a generator, such as `explode`.",
                view.generator->span);
  }
  check_generator(*generator);
  for (ColumnBinding& column : generate(rows.plan, generator, view.column_names, view.outer)) {
    if (!view.alias.empty()) column.qualifier = {view.alias};
    rows.columns.push_back(std::move(column));
  }
}

void QueryBinder::extend(Relation& rows, const ast::Sample& sample) {
  if (sample.rows) return add_limit(rows, {.limit = sample.rows}, sample.rows->span);
  // Spark draws for each row just as `rand` does.
  const NodePtr draw =
      binder_.call("rand", sample.seed ? std::vector{make_literal(*sample.seed)} : std::vector<NodePtr>());
  rows.plan = make_filter(rows.plan, {binder_.call("<", {draw, make_literal(sample.share)})});
}

}  // namespace iskra::inline bind
