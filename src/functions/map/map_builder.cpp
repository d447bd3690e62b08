#include "functions/map/map_builder.h"

#include "base/names.h"
#include "functions/array/duplicates.h"
#include "types/time_zone.h"
#include "vector/collation_keys.h"
#include "vector/gather.h"
#include "vector/value_text.h"

namespace iskra::inline functions {
namespace {

template <class T>
Vector without_negative_zero(Arena& arena, const Vector& keys) {
  const auto normal = [values = keys.values<T>()](Index i) { return values[i] + T{0}; };
  return flat_vector(tabulate(arena.allocate<T>(keys.size), keys.size, normal), keys.size, keys.valid);
}

void report_bad_keys(Call& call, Segments segments, const Vector& keys, Mask sound) {
  for (call.row = 0; call.row < segments.rows; ++call.row) {
    Index slot = segments.offsets[call.row];
    while (slot < segments.offsets[call.row + 1] && sound[slot] != 0) ++slot;
    if (slot == segments.offsets[call.row + 1]) continue;
    if (keys.is_null(slot)) {
      call.fail_always("NULL_MAP_KEY", "A map's key cannot be NULL.");
      continue;
    }
    std::string key;
    append_text(key, {&keys, slot}, call.type().key(), TextStyle::show, *TimeZone::utc());
    call.fail_always("DUPLICATED_MAP_KEY",
                     "The key {} occurs twice. To keep its last value, SET spark.sql.mapKeyDedupPolicy=LAST_WIN.",
                     excerpt(key));
  }
}

}  // namespace

Type checked_map_type(const Binding& binding, const Type& key, const Type& value) {
  if (key.contains(Kind::map) || key.contains(Kind::variant)) {
    binding.refuse("DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE", "A map's key cannot hold a map or a VARIANT.");
  }
  return Type::map(key, value);
}

Vector make_maps(Call& call, Segments segments, const Vector& keys, const Vector& values, bool last_key_wins) {
  Arena& arena = call.arena();
  const Index size = segments.total();
  const Index* firsts = first_equals(arena, {segments, collation_keys(arena, keys, call.type().key())}, Zeros::equal);
  const Mask is_first = first_occurrences(arena, firsts, size);
  const Mask sound = both(arena, keys.valid, last_key_wins ? nullptr : is_first, size);
  if (!all(sound, size)) report_bad_keys(call, segments, keys, sound);
  if (!last_key_wins || all(is_first, size)) return assemble_maps(arena, segments, keys, values);

  // A repeated key keeps its first place and takes its last value.
  const std::span<Index> lasts = rows_in(arena, nullptr, size);
  for (Index i = 0; i < size; ++i) lasts[firsts[i]] = i;
  const Vector maps = assemble_maps(arena, segments, keys, gather(arena, values, lasts));
  return keep_elements(arena, {segments, maps.elements()}, is_first);
}

Vector make_maps(Call& call, const Flattened& entries, bool last_key_wins) {
  Vector keys = entries.elements.field(0);
  if (keys.storage == Storage::float32) keys = without_negative_zero<float>(call.arena(), keys);
  if (keys.storage == Storage::float64) keys = without_negative_zero<double>(call.arena(), keys);
  return make_maps(call, entries.segments, keys, entries.elements.field(1), last_key_wins);
}

Vector assemble_maps(Arena& arena, Segments segments, const Vector& keys, const Vector& values) {
  auto* fields = arena.allocate<Vector>(2);
  fields[0] = keys;
  fields[1] = values;
  return list_of(arena, segments, record_vector(fields, 2, segments.total()));
}

Vector map_part(const Vector& maps, std::size_t part) {
  Vector lists = maps;
  lists.children = &maps.elements().field(part);
  return lists;
}

void unify_with_key(Binding& binding, Widening widening) {
  const Type map = binding.expect_kind(0, Kind::map);
  const std::optional<Type> key = common_element(map.key(), binding.type(1), widening);
  if (!key) {
    binding.refuse(
        "DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES",
        fmt::format("`{}` needs a key of {}, not {}.", binding.name(), map.to_sql(), binding.type(1).to_sql()));
  }
  binding.cast_argument(0, Type::map(*key, map.value()));
  binding.cast_argument(1, *key);
}

}  // namespace iskra::inline functions
