// What may stand after FROM.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/names.h"
#include "expr/program.h"
#include "functions/builtins.h"
#include "io/file.h"
#include "query/assignment.h"
#include "query/planner.h"
#include "types/coercion.h"
#include "vector/builder.h"

namespace iskra::inline query {
namespace {

void qualify(std::vector<ColumnBinding>& columns, const std::string& qualifier) {
  for (ColumnBinding& column : columns) column.qualifier = qualifier;
}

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

std::int64_t range_argument(Planner& planner, const ast::Expression& argument) {
  const NodePtr value = planner.bind_alone(argument);
  if (!value->is_foldable()) throw Error("NON_FOLDABLE_ARGUMENT", "`range` takes constants.", argument.span);
  if (value->type.is_numeric() || value->type.is(Kind::string)) {
    const NodePtr number = compute_constant(
        planner.binder().cast(value, Kind::int64, CastStyle::by_mode, argument.span), planner.context());
    if (!number->is_null()) return number->constant().as<std::int64_t>();
  }
  throw Error("UNEXPECTED_INPUT_TYPE", "`range` takes numbers that are not NULL.", argument.span);
}

void check_generator(const Node& generator) {
  refuse_nested_generator(*generator.arguments.front());
  refuse_relational(*generator.arguments.front(), "FROM");
}

}  // namespace

Relation Planner::from(const ast::Select& select) {
  Relation rows = select.from ? relation(*select.from) : Relation();
  for (const ast::LateralView& view : select.lateral_views) add_lateral_view(rows, view);
  return rows;
}

Relation Planner::relation(const ast::Relation& relation) try {
  const auto* name = std::get_if<ast::Name>(&relation.form);
  const auto* subquery = std::get_if<ast::QueryPtr>(&relation.form);
  const auto* literal = std::get_if<ast::Values>(&relation.form);
  const std::size_t named_columns = relation.column_names.size();
  Relation rows = name != nullptr       ? named(*name)
                  : subquery != nullptr ? query(**subquery)
                  : literal != nullptr  ? values(*literal, named_columns)
                                        : table_function(*std::get<ast::ExpressionPtr>(relation.form), named_columns);
  rename(rows.columns, relation.column_names, "ASSIGNMENT_ARITY_MISMATCH");
  qualify(rows.columns, name != nullptr && relation.alias.empty() ? name->parts.back() : relation.alias);
  return rows;
} catch (const Error& error) {
  if (error.span().source) throw;
  throw error.at(relation.span);
}

Relation Planner::named(const ast::Name& name) {
  if (name.parts.size() > 1) return stored(name);
  for (const With* with = with_; with != nullptr; with = with->outer) {
    for (std::size_t i = with->queries.size(); i-- > 0;) {
      if (same_name(with->queries[i].name, name.parts[0])) return common_table(*with, i);
    }
  }
  const auto found = catalog_.views.find(ascii_lower(name.parts[0]));
  if (found == catalog_.views.end()) return stored(name);
  const auto* definition = std::get_if<View>(&found->second);
  return definition != nullptr ? view(*definition) : table(std::get<TablePtr>(found->second));
}

[[gnu::noinline]] Relation Planner::stored(const ast::Name& name) {
  if (const std::string format = ascii_lower(name.parts[0]); name.parts.size() == 2 && is_file_format(format)) {
    const auto file = open_file({.path = name.parts[1], .format = format}, settings_, context());
    return table(std::make_shared<const StoredTable>(StoredTable{.schema = file->schema(), .file = file}));
  }
  // All tables lie in Spark's default database.
  const std::string path = fmt::format("{}", fmt::join(name.parts, "."));
  const std::string database = ascii_lower(path.substr(0, path.size() - name.parts.back().size()));
  const auto found = catalog_.tables.find(ascii_lower(name.parts.back()));
  if (found == catalog_.tables.end() ||
      (!database.empty() && database != "default." && database != "spark_catalog.default.")) {
    throw catalog_.missing_relation(path);
  }
  return table(found->second);
}

[[gnu::noinline]] Relation Planner::table(const TablePtr& table) {
  reads_files_ = reads_files_ || table->file != nullptr;
  Relation rows{{.source = table}};
  for (const Field& field : table->schema) {
    rows.plan.input.push_back(new_column({field.name, without_lengths(field.type)}));
    rows.columns.push_back({"", field.name, rows.plan.input.back()});
  }
  return rows;
}

[[gnu::noinline]] Relation Planner::values(const ast::Values& values, std::size_t named_columns) {
  const std::size_t width = named_width(values.rows.front().size(), named_columns);
  const Scope scope = allows_default_ ? Scope{{{"", "default", make_null()}}} : Scope();
  std::vector<NodePtr> cells;
  for (const std::vector<ast::ExpressionPtr>& row : values.rows) {
    if (row.size() != width) {
      throw Error("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                  fmt::format("This row of VALUES should have {} values, not {}.", width, row.size()),
                  row.front()->span);
    }
    for (const ast::ExpressionPtr& value : row) {
      cells.push_back(binder_.bind(*value, scope));
      if (cells.back()->is_foldable()) continue;
      throw Error("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "VALUES takes constants.",
                  value->span);
    }
  }
  const auto stored = std::make_shared<StoredTable>();
  Arena arena(&context().tracker());
  Batch batch{.rows = static_cast<Index>(values.rows.size())};
  for (std::size_t column = 0; column < width; ++column) {
    const Type type = column_type(cells, column, width, settings_.mode);
    Builder builder(arena, type, batch.rows);
    for (Index row = 0; row < batch.rows; ++row) {
      const NodePtr value = std::move(cells[row * width + column]);
      const Span& span = values.rows[row][column]->span;
      builder.append_copy(inline_value(binder_.cast(value, type, CastStyle::by_mode, span), context())->constant());
    }
    batch.columns.push_back(builder.finish());
    stored->schema.push_back({fmt::format("col{}", column + 1), type});
  }
  stored->chunks.push_back(owned_copy(batch));
  return table(stored);
}

[[gnu::noinline]] Relation Planner::table_function(const ast::Expression& call, std::size_t named_columns) {
  const std::string& name = call.as<ast::Call>()->function;
  Relation rows;
  if (name == "range") {
    rows = range(*call.as<ast::Call>());
  } else {
    const bool is_known = builtins().find(name) != nullptr || is_unsupported_function(name);
    const NodePtr generator = is_known ? binder_.bind(call, {}) : nullptr;
    if (!generator || !generator->is<GeneratorCall>()) {
      throw Error("UNRESOLVABLE_TABLE_VALUED_FUNCTION", fmt::format("There is no table function `{}`.", name));
    }
    check_generator(*generator);
    rows.columns = generate(generator, {}, false, rows.plan.steps);
  }
  if (named_width(rows.columns.size(), named_columns) != rows.columns.size()) {
    throw Error("NUM_TABLE_VALUE_ALIASES_MISMATCH",
                fmt::format("`{}` gives {} columns here, not {}.", name, rows.columns.size(), named_columns));
  }
  return rows;
}

Relation Planner::range(const ast::Call& call) {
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
  const Range numbers{start, step, distance <= 0 ? 0 : static_cast<std::uint64_t>((distance - 1) / stride + 1)};
  const NodePtr id = new_column({"id", Kind::int64});
  return {{.source = numbers, .input = {id}}, {{"", "id", id}}};
}

[[gnu::noinline]] void Planner::add_lateral_view(Relation& relation, const ast::LateralView& view) {
  const NodePtr generator = binder_.bind(*view.generator, {relation.columns});
  if (!generator->is<GeneratorCall>()) {
    throw Error("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "A lateral view takes a generator, such as `explode`.",
                view.generator->span);
  }
  check_generator(*generator);
  std::vector<ColumnBinding> columns = generate(generator, view.column_names, view.outer, relation.plan.steps);
  qualify(columns, view.alias);
  relation.columns.insert(relation.columns.end(), columns.begin(), columns.end());
}

}  // namespace iskra::inline query
