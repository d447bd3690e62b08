// Lambdas that run once over each entry of a map.
#include <array>

#include "functions/array/duplicates.h"
#include "functions/lambda/lambda.h"
#include "functions/map/map_builder.h"
#include "types/coercion.h"
#include "vector/bits.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

std::array<Type, 2> entry_variables(Binding& binding) {
  const Type& map = binding.expect_kind(0, Kind::map);
  return {map.key(), map.value()};
}

Vector map_entries(Call& call, const Flattened& maps) {
  return map_elements(call, maps.segments, {maps.elements.children, 2});
}

NodePtr bind_transform_keys(Binding& binding) {
  const auto variables = entry_variables(binding);
  const Type type = checked_map_type(binding, binding.bind_lambda(1, variables), variables[1]);
  return binding.make(type, [last_wins = binding.settings().last_key_wins](Call& call) {
    const Flattened maps = flatten(call.arena(), call[0], call.live());
    return make_maps(call, maps.segments, map_entries(call, maps), maps.elements.field(1), last_wins);
  });
}

Vector transform_values(Call& call) {
  const Flattened maps = flatten(call.arena(), call[0], call.live());
  return assemble_maps(call.arena(), maps.segments, maps.elements.field(0), map_entries(call, maps));
}

Vector filter_entries(Call& call) {
  const Flattened maps = flatten(call.arena(), call[0], call.live());
  return keep_elements(call.arena(), maps, true_rows(call.arena(), map_entries(call, maps)));
}

Vector zip_maps(Call& call) {
  Arena& arena = call.arena();
  const Vector key_lists[] = {map_part(call[0], 0), map_part(call[1], 0)};
  const Joined keys = join_lists(arena, key_lists, call.live());
  const Index* firsts = first_equals(arena, keys, Zeros::equal);
  const Bits distinct(arena, first_occurrences(arena, firsts, keys.elements.size), keys.elements.size);
  const Segments segments{distinct.ranks(arena, keys.segments.offsets, call.size() + 1), call.size()};

  Vector variables[3] = {gather(arena, keys.elements, distinct.positions(arena))};
  for (Index side = 0; side < 2; ++side) {
    auto* sources = arena.allocate_zeroed<Index>(segments.total());
    auto* present = arena.allocate_zeroed<std::uint8_t>(segments.total());
    for (Index row = 0; row < call.size(); ++row) {
      const Index part = 2 * row + side;
      // Backwards, so that the first of two keys that a cast made equal counts.
      for (Index i = keys.parts.length(part); i-- > 0;) {
        const Index entry = distinct.rank(firsts[keys.parts.offsets[part] + i]);
        sources[entry] = call[side].starts()[row] + i;
        present[entry] = 1;
      }
    }
    variables[1 + side] =
        gather(arena, call[side].elements().field(1), {sources, static_cast<std::size_t>(segments.total())}, present);
  }
  return assemble_maps(arena, segments, variables[0], map_elements(call, segments, variables));
}

NodePtr bind_zip(Binding& binding) {
  const Type left = binding.expect_kind(0, Kind::map);
  const Type right = binding.expect_kind(1, Kind::map);
  const Type keys[] = {left.key(), right.key()};
  const std::optional<Type> key = wider_type(keys, binding.mode());
  // No key may turn into NULL, as a string or a long number could.
  const auto is_safe = [&key](const Type& own) {
    if (own.is(Kind::decimal) && key->is(Kind::decimal))
      return own.precision() - own.scale() <= key->precision() - key->scale();
    return !own.is(Kind::string) || key->is(Kind::string) || key->is(Kind::binary);
  };
  if (!key || !is_safe(keys[0]) || !is_safe(keys[1])) {
    binding.refuse("DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES",
                   fmt::format("The maps' keys have no common type: {} and {}.", keys[0].to_sql(), keys[1].to_sql()));
  }
  binding.expect_orderable(*key);
  binding.cast_argument(0, Type::map(*key, left.value()));
  binding.cast_argument(1, Type::map(*key, right.value()));
  const Type variables[] = {*key, left.value(), right.value()};
  return binding.make(Type::map(*key, binding.bind_lambda(2, variables)), zip_maps);
}

}  // namespace

void define_map_lambdas(FunctionRegistry& registry) {
  registry.define("transform_keys", "The map with each key replaced by the lambda's value for its key and value.")
      .parameters("map, lambda")
      .example("transform_keys(map(1, 'a'), (k, v) -> k * 10)", "{10 -> a}")
      .bind(bind_transform_keys);

  registry.define("transform_values", "The map with each value replaced by the lambda's value for its key and value.")
      .parameters("map, lambda")
      .example("transform_values(map('a', 4), (k, v) -> -v)", "{a -> -4}")
      .bind([](Binding& binding) {
        const auto variables = entry_variables(binding);
        return binding.make(Type::map(variables[0], binding.bind_lambda(1, variables)), transform_values);
      });

  registry.define("map_filter", "The entries for whose key and value the lambda is true.")
      .parameters("map, lambda")
      .example("map_filter(map('a', 1, 'b', 7), (k, v) -> v > 5)", "{b -> 7}")
      .bind([](Binding& binding) {
        bind_predicate(binding, 1, entry_variables(binding));
        return binding.make(binding.type(0), filter_entries);
      });

  registry.define("map_zip_with", "For each key of either map, the lambda's value for the key and its two values.")
      .parameters("left, right, lambda")
      .example("map_zip_with(map('a', 1), map('a', 2, 'b', 3), (k, x, y) -> x + y)", "{a -> 3, b -> NULL}")
      .bind(bind_zip);
}

}  // namespace iskra::inline functions
