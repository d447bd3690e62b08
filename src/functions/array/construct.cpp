// Functions that make arrays from values or from other arrays side by side.
#include "functions/array/construct.h"

#include <algorithm>

#include "functions/array/arguments.h"
#include "vector/copy.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

Vector repeat_value(Call& call) {
  const Mask live = call.live();
  const Segments segments = make_segments(call.arena(), call.size(), [&](Index row) {
    call.row = row;
    return is_set(live, row) ? allowed_length(call, std::max(0, call.at(1).as<std::int32_t>())) : 0;
  });
  const Vector copies = spread(call.arena(), call[0], segments);
  require_room(call.context().tracker(), copies);
  return list_of(call.arena(), segments, expand(call.arena(), copies));
}

/// A field is named after the column or field that it comes from, but not after a session variable.
NodePtr bind_zip(Binding& binding) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < binding.count(); ++i) {
    const std::string& label = binding.arguments[i].label;
    fields.push_back({label.empty() || binding.arguments[i].is_session_variable ? std::to_string(i) : label,
                      expect_exactly(binding, i, Kind::array).element()});
  }
  return binding.make(Type::array(Type::structure(std::move(fields))), [](Call& call) {
    auto* columns = call.arena().allocate<Vector>(call.count());
    const Segments segments = zip_lists(call.arena(), call.arguments(), call.size(), call.live(), columns);
    return list_of(call.arena(), segments, record_vector(columns, call.count(), segments.total()));
  });
}

}  // namespace

Flattened interleave(Arena& arena, std::span<const Vector> values, Index size) {
  const auto count = static_cast<Index>(values.size());
  const Index total = checked_count(std::int64_t{size} * count);
  const Segments segments{
      tabulate(arena.allocate<Index>(size + 1), size + 1, [count](Index row) { return row * count; }), size};
  const Vector all = concatenate(arena, values);
  if (size == 1 || count == 1) return {segments, all};
  auto* sources = arena.allocate<Index>(total);
  for (Index value = 0; value < count; ++value) {
    for (Index row = 0; row < size; ++row) sources[row * count + value] = value * size + row;
  }
  return {segments, gather(arena, all, {sources, static_cast<std::size_t>(total)})};
}

Vector empty_lists(Call& call) {
  Vector lists = null_vector(call.arena(), call.type(), call.size());
  lists.valid = nullptr;
  return lists;
}

Segments zip_lists(Arena& arena, std::span<const Vector> lists, Index size, Mask rows, Vector* columns) {
  auto* longest = arena.allocate_zeroed<Index>(size);
  for (const Vector& list : lists) {
    tabulate(longest, size, [=, starts = list.starts(), ends = list.ends](Index row) {
      const Index so_far = longest[row];
      const Index length = ends[row] - starts[row];
      return so_far > length ? so_far : length;
    });
  }
  if (rows != nullptr) tabulate(longest, size, [=](Index row) { return longest[row] & -Index{rows[row]}; });
  const Segments segments = make_segments(arena, size, [longest](Index row) { return longest[row]; });
  std::ranges::transform(lists, columns, [&](const Vector& list) { return fit_elements(arena, list, segments); });
  return segments;
}

void define_array_constructors(FunctionRegistry& registry) {
  registry.define("array", "An array of the values, cast to their common type.")
      .parameters("value...")
      .example("array(1, 2.5)", "[1.0, 2.5]")
      .accepts_null()
      .bind([](Binding& binding) {
        binding.traits.cheap = true;
        return binding.make(Type::array(binding.unify()), [](Call& call) {
          if (call.count() == 0) return empty_lists(call);
          const Flattened lists = interleave(call.arena(), call.arguments(), call.size());
          return list_of(call.arena(), lists.segments, lists.elements);
        });
      });

  registry.define("array_repeat", "An array that holds the value `count` times.")
      .parameters("value, count")
      .example("array_repeat('-', 3)", "[-, -, -]")
      .accepts_null(0b01)
      .bind([](Binding& binding) {
        expect_exactly(binding, 1, Kind::int32);
        return binding.make(Type::array(binding.type(0)), repeat_value);
      });

  registry
      .define("arrays_zip", "Structs of the arrays' elements at each position; shorter arrays are padded with NULL.")
      .parameters("array...")
      .example("arrays_zip(array(1, 2), array('a'))", "[{1, a}, {2, NULL}]")
      .bind(bind_zip);
}

}  // namespace iskra::inline functions
