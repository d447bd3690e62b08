// Makes maps and takes them apart.
#include "functions/array/construct.h"
#include "functions/array/duplicates.h"
#include "functions/map/map_builder.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_map(Binding& binding) {
  if (binding.count() % 2 != 0)
    binding.refuse("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`map` takes pairs of a key and a value.");
  std::vector<std::size_t> positions[2];
  for (std::size_t i = 0; i < binding.count(); ++i) positions[i % 2].push_back(i);
  const Type key = binding.unify(positions[0]);
  const Type type = checked_map_type(binding, key, binding.unify(positions[1]));
  return binding.make(type, [last_wins = binding.settings().last_key_wins](Call& call) {
    if (call.count() == 0) return empty_lists(call);
    Arena& arena = call.arena();
    const std::size_t pairs = call.count() / 2;
    auto* parts = arena.allocate<Vector>(call.count());
    for (std::size_t i = 0; i < call.count(); ++i) parts[i % 2 * pairs + i / 2] = call[i];
    const Flattened keys = interleave(arena, {parts, pairs}, call.size());
    const Flattened values = interleave(arena, {parts + pairs, pairs}, call.size());
    const Flattened entries =
        flatten(arena, assemble_maps(arena, keys.segments, keys.elements, values.elements), call.live());
    return make_maps(call, entries, last_wins);
  });
}

NodePtr bind_from_arrays(Binding& binding) {
  const Type key = expect_exactly(binding, 0, Kind::array).element();
  const Type type = checked_map_type(binding, key, expect_exactly(binding, 1, Kind::array).element());
  return binding.make(type, [last_wins = binding.settings().last_key_wins](Call& call) {
    std::uint8_t* rows = copy_mask(call.arena(), call.live(), call.size());
    for (call.row = 0; call.row < call.size(); ++call.row) {
      if (call.at(0).length() == call.at(1).length() || rows[call.row] == 0) continue;
      call.fail("_LEGACY_ERROR_TEMP_2128", "There are {} keys but {} values.", call.at(0).length(),
                call.at(1).length());
      rows[call.row] = 0;
    }
    const Flattened keys = flatten(call.arena(), call[0], rows);
    return make_maps(call, keys.segments, keys.elements, flatten(call.arena(), call[1], rows).elements, last_wins);
  });
}

NodePtr bind_from_entries(Binding& binding) {
  const Type& array = binding.type(0);
  if (!array.is(Kind::array) || !array.element().is(Kind::structure) || array.element().fields().size() != 2) {
    binding.refuse_type(0, "an array of structs with two fields");
  }
  const Type type = checked_map_type(binding, array.key(), array.value());
  return binding.make(type, [last_wins = binding.settings().last_key_wins](Call& call) {
    Arena& arena = call.arena();
    Flattened entries = flatten(arena, call[0], call.live());
    Mask whole = nullptr;
    if (entries.elements.valid != nullptr) {
      whole = rows_without_nulls(arena, entries);
      entries = flatten(arena, list_of(arena, entries.segments, entries.elements), whole);
    }
    return with_nulls(arena, make_maps(call, entries, last_wins), whole);
  });
}

NodePtr bind_concat(Binding& binding) {
  for (std::size_t i = 0; i < binding.count(); ++i) binding.expect_kind(i, Kind::map);
  binding.traits.evaluates_all = true;
  const Type type = binding.count() == 0 ? Type::map(Kind::string, Kind::string) : binding.unify();
  return binding.make(type, [last_wins = binding.settings().last_key_wins](Call& call) {
    if (call.count() == 0) return empty_lists(call);
    const Joined entries = join_lists(call.arena(), call.arguments(), call.live());
    return make_maps(call, entries, last_wins);
  });
}

Function::Bind bind_part(std::size_t part) {
  return [part](Binding& binding) {
    const Type entry = expect_exactly(binding, 0, Kind::map).element();
    binding.traits.cheap = true;
    return binding.make(Type::array(entry.fields()[part].type), [part](Call& call) { return map_part(call[0], part); });
  };
}

}  // namespace

void define_maps(FunctionRegistry& registry) {
  registry.define("map", "A map from pairs of a key and a value.")
      .parameters("key_and_value...")
      .example("map('a', 1, 'b', 2)", "{a -> 1, b -> 2}")
      .accepts_null()
      .bind(bind_map);

  registry.define("map_from_arrays", "A map from an array of keys and as many values.")
      .parameters("keys, values")
      .example("map_from_arrays(array('a'), array(1))", "{a -> 1}")
      .bind(bind_from_arrays);

  registry.define("map_from_entries", "A map from an array of (key, value) structs; NULL if one of them is NULL.")
      .parameters("entries")
      .example("map_from_entries(array(('a', 1)))", "{a -> 1}")
      .bind(bind_from_entries);

  registry.define("map_concat", "The entries of all the maps.")
      .parameters("map...")
      .example("map_concat(map('a', 1), map('b', 2))", "{a -> 1, b -> 2}")
      .bind(bind_concat);

  registry.define("map_keys", "A map's keys, in order.")
      .parameters("map")
      .example("map_keys(map('a', 1))", "[a]")
      .bind(bind_part(0));

  registry.define("map_values", "A map's values, in order.")
      .parameters("map")
      .example("map_values(map('a', 1))", "[1]")
      .bind(bind_part(1));

  registry.define("map_entries", "A map's entries as structs with the fields `key` and `value`.")
      .parameters("map")
      .example("map_entries(map('a', 1))", "[{a, 1}]")
      .bind([](Binding& binding) {
        binding.traits.cheap = true;
        return binding.make(Type::array(expect_exactly(binding, 0, Kind::map).element()),
                            [](Call& call) { return call[0]; });
      });

  registry.define("map_contains_key", "Whether the map has the key.")
      .parameters("map, key")
      .example("map_contains_key(map('a', 1), 'b')", "false")
      .bind([](Binding& binding) {
        if (binding.type(1).is(Kind::null))
          binding.refuse("DATATYPE_MISMATCH.NULL_TYPE", "The key cannot be an untyped NULL; cast it.");
        unify_with_key(binding, Widening::any_number);
        return binding.call("array_contains", {binding.call("map_keys", {binding[0]}), binding[1]});
      });
}

}  // namespace iskra::inline functions
