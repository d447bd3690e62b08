// Functions that give several rows. Each makes an array of structs, which the query unnests as it streams.
#include "expr/generator.h"

#include "expr/call.h"
#include "expr/function.h"
#include "vector/gather.h"
#include "vector/segments.h"

namespace iskra::inline functions {
namespace {

/// Lists of records with the entries' fields, or with the elements as one field, after `positions` if given.
Vector as_rows(Call& call, Vector lists, bool is_map, const Index* positions) {
  const Vector& elements = lists.elements();
  auto* fields = call.arena().allocate<Vector>(3);
  std::size_t count = 0;
  if (positions != nullptr) fields[count++] = flat_vector(positions, elements.size);
  fields[count++] = is_map ? elements.field(0) : elements;
  if (is_map) fields[count++] = elements.field(1);
  return list_vector(call.arena(), lists.starts(), lists.ends, lists.size, record_vector(fields, count, elements.size));
}

Function::Bind bind_explode(bool with_position, bool outer) {
  return [=](Binding& binding) {
    const Type& type = binding.type(0);
    const bool is_map = type.is(Kind::map);
    if (!is_map && !type.is(Kind::array)) binding.refuse_type(0, "an ARRAY or a MAP");
    std::vector<Field> columns;
    if (with_position) columns.push_back({"pos", Kind::int32});
    columns.push_back(is_map ? Field{"key", type.key()} : Field{"col", type.element()});
    if (is_map) columns.push_back({"value", type.value()});
    const auto kernel = [=](Call& call) {
      if (!with_position) return as_rows(call, call[0], is_map, nullptr);
      const Flattened flat = flatten(call.arena(), call[0], call.live());
      return as_rows(call, list_of(call.arena(), flat.segments, flat.elements), is_map,
                     count_up(call.arena(), flat.segments));
    };
    return make_generator(binding, binding.make(Type::array(Type::structure(std::move(columns))), kernel), outer);
  };
}

Function::Bind bind_inline(bool outer) {
  return [outer](Binding& binding) {
    const Type& type = binding.type(0);
    if (!type.is(Kind::array) || !type.element().is(Kind::structure)) binding.refuse_type(0, "an array of structs");
    return make_generator(binding, binding[0], outer);
  };
}

/// The type of the values in one column of `stack`. Spark widens none but the untyped NULL.
Type column_type(const Binding& binding, std::size_t first, std::size_t width) {
  Type type;
  for (std::size_t i = first; i < binding.count(); i += width) {
    if (type.is(Kind::null)) type = binding.type(i);
    if (binding.type(i).is(Kind::null) || binding.type(i) == type) continue;
    binding.refuse(
        "DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES",
        fmt::format("Column {} of `stack` has both {} and {}.", first, type.to_sql(), binding.type(i).to_sql()));
  }
  return type;
}

NodePtr bind_stack(Binding& binding) {
  binding.expect_kind(0, Kind::int32);
  const Cell wanted = binding.expect_constant(0);
  if (wanted.is_null() || wanted.as<std::int32_t>() < 1) {
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "`stack` must make at least one row.");
  }
  const auto height = static_cast<std::size_t>(wanted.as<std::int32_t>());
  const std::size_t width = (binding.count() - 1 + height - 1) / height;
  std::vector<Type> types;
  for (std::size_t column = 0; column < width; ++column) types.push_back(column_type(binding, 1 + column, width));
  std::vector<Bound> rows;
  for (std::size_t first = 1; first < binding.count(); first += width) {
    std::vector<Bound> values;
    for (std::size_t column = 0; column < width; ++column) {
      const NodePtr value = first + column < binding.count() ? binding[first + column] : make_null();
      values.push_back({.node = binding.cast(value, types[column]), .label = fmt::format("col{}", column)});
    }
    rows.push_back({binding.call("struct", std::move(values))});
  }
  const auto missing = static_cast<std::int32_t>(height - rows.size());
  NodePtr all = binding.call("array", std::move(rows));
  if (missing > 0)
    all = binding.call("concat",
                       {all, binding.call("array_repeat", {make_null(all->type.element()), make_literal(missing)})});
  return make_generator(binding, all);
}

}  // namespace

void define_generators(FunctionRegistry& registry) {
  registry.define("range", "In FROM: rows with a BIGINT `id` from `start`, by default 0, up to but without `end`.")
      .parameters("start, end?, step?, partitions?")
      .example("SELECT id FROM range(1, 7, 2)", "1; 3; 5")
      .bind([](Binding& binding) -> NodePtr {
        binding.refuse("UNRESOLVED_ROUTINE", "`range` makes a table, so it stands in FROM. `sequence` makes an array.");
      });

  registry.define("explode", "A row for each element of an array (`col`) or entry of a map (`key`, `value`).")
      .parameters("collection")
      .takes_names()
      .example("SELECT explode(array(4, 5))", "4; 5")
      .bind(bind_explode(false, false));

  registry.define("explode_outer", "As `explode`, but an empty or NULL collection gives one row of NULL.")
      .parameters("collection")
      .takes_names()
      .example("SELECT explode_outer(array())", "NULL")
      .bind(bind_explode(false, true));

  registry.define("posexplode", "As `explode`, with the position (`pos`), counted from 0, as the first column.")
      .parameters("collection")
      .takes_names()
      .example("SELECT pos FROM posexplode(array('a', 'b'))", "0; 1")
      .bind(bind_explode(true, false));

  registry.define("posexplode_outer", "As `posexplode`, but an empty or NULL collection gives one row of NULLs.")
      .parameters("collection")
      .takes_names()
      .example("SELECT pos FROM posexplode_outer(array())", "NULL")
      .bind(bind_explode(true, true));

  registry.define("inline", "A row for each struct in an array, with a column for each field.")
      .parameters("input")
      .takes_names()
      .example("SELECT y FROM inline(array(struct(1 AS x, 2 AS y)))", "2")
      .bind(bind_inline(false));

  registry.define("inline_outer", "As `inline`, but an empty or NULL array gives one row of NULLs.")
      .parameters("input")
      .takes_names()
      .example("SELECT inline_outer(CAST(NULL AS ARRAY<STRUCT<x: INT>>))", "NULL")
      .bind(bind_inline(true));

  registry.define("stack", "Lays the values out in `rows` rows, with the columns col0, col1 ...")
      .parameters("rows, value, more...")
      .example("SELECT col1 FROM stack(2, 'a', 1, 'b', 2)", "1; 2")
      .bind(bind_stack);
}

}  // namespace iskra::inline functions
