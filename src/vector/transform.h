#pragma once

#include <functional>
#include <optional>

#include "vector/vector.h"

namespace iskra::inline vector {

using PartTransform = std::function<std::optional<Vector>(const Vector&, const Type&)>;

/// Replaces, from the top down, the vector or each of its parts for which `replace` gives another.
inline Vector transform_parts(Arena& arena, const Vector& vector, const Type& type, const PartTransform& replace) {
  if (const std::optional<Vector> replaced = replace(vector, type)) return *replaced;
  if (!type.is_nested()) return vector;
  auto* children = arena.allocate<Vector>(vector.child_count);
  for (std::size_t i = 0; i < vector.child_count; ++i) {
    children[i] = transform_parts(arena, vector.children[i], type.fields()[i].type, replace);
  }
  Vector result = vector;
  result.children = children;
  return result;
}

}  // namespace iskra::inline vector
