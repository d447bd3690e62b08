#include "vector/normal_form.h"

#include <algorithm>
#include <functional>

#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/segments.h"

namespace iskra::inline vector {

bool has_many_forms(const Type& type) {
  return type.contains(Kind::float32) || type.contains(Kind::float64) || type.contains(Kind::map);
}

Vector normal_form(Arena& arena, const Vector& values, const Type& type) {
  if (!has_many_forms(type)) return values;
  Vector result = values;
  if (type.is_floating()) {
    const auto normalise = [&]<class T>(const T* numbers) -> const void* {
      return tabulate(arena.allocate<T>(values.size), values.size, [=](Index row) { return numbers[row] + T{0}; });
    };
    result.data = type.is(Kind::float32) ? normalise(values.values<float>()) : normalise(values.values<double>());
    return result;
  }
  if (type.is(Kind::structure)) {
    auto* fields = arena.allocate<Vector>(values.child_count);
    for (std::size_t i = 0; i < values.child_count; ++i) {
      fields[i] = normal_form(arena, values.field(i), type.fields()[i].type);
    }
    result.children = fields;
    return result;
  }
  const auto [segments, flat] = flatten(arena, values, nullptr);
  Vector elements = normal_form(arena, flat, type.element());
  if (type.is(Kind::map)) {
    const std::span order(tabulate(arena.allocate<Index>(flat.size), flat.size, std::identity()), flat.size);
    const Vector* keys = &elements.field(0);
    for (Index row = 0; row < segments.rows; ++row) {
      std::ranges::sort(order.subspan(segments.offsets[row], segments.length(row)),
                        [keys](Index left, Index right) { return compare({keys, left}, {keys, right}) < 0; });
    }
    elements = gather(arena, elements, order);
  }
  return packed_list(arena, segments.offsets, values.size, elements, values.valid);
}

}  // namespace iskra::inline vector
