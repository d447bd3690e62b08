#include "vector/collation_keys.h"

#include <string>

#include "base/interrupt.h"
#include "types/collation.h"
#include "types/transform.h"
#include "vector/builder.h"
#include "vector/transform.h"

namespace iskra::inline vector {
namespace {

Vector keys_of_strings(Arena& arena, const Vector& strings, const Collation& collation) {
  const Index slots = strings.constant ? 1 : strings.size;
  Builder out(arena, Kind::string, slots);
  std::string key;
  for (Index slot = 0; slot < slots; ++slot) {
    key.clear();
    if (!strings.is_null(slot)) collation.append_key(key, Cell{&strings, slot}.as<std::string_view>());
    out.append_text_copy(key);
  }
  Vector keys = strings;
  keys.data = out.finish().data;
  return keys;
}

}  // namespace

Vector collation_keys(Arena& arena, const Vector& values, const Type& type) {
  if (!type.has_collation()) return values;
  const Type* map_values = type.is(Kind::map) ? &type.value() : nullptr;
  return transform_parts(arena, values, type, [&](const Vector& part, const Type& part_type) -> std::optional<Vector> {
    if (!part_type.has_collation() || &part_type == map_values) return part;
    return part_type.is_nested() ? std::nullopt : std::optional(keys_of_strings(arena, part, Collation::of(part_type)));
  });
}

Type collation_key_type(const Type& type) {
  if (type.is(Kind::map)) return Type::map(collation_key_type(type.key()), type.value());
  return with_strings(type, Kind::string);
}

}  // namespace iskra::inline vector
