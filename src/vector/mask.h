// Sets of rows.
#pragma once

#include <cstdint>
#include <span>

#include "vector/vector.h"

namespace iskra::inline vector {

/// A mask with a byte for every row, which is never the null pointer.
std::uint8_t* filled_mask(Arena& arena, Index size, bool value);
std::uint8_t* copy_mask(Arena& arena, Mask mask, Index size);

Mask intersect_masks(Arena& arena, Mask left, Mask right, Index size);

/// The rows in both masks.
inline Mask both(Arena& arena, Mask left, Mask right, Index size) {
  if (left == nullptr || left == right) return right;
  return right == nullptr ? left : intersect_masks(arena, left, right, size);
}

Mask either(Arena& arena, Mask left, Mask right, Index size);
/// The rows in `left` and not in `right`.
Mask without(Arena& arena, Mask left, Mask right, Index size);

inline bool any(Mask mask, Index size) {
  return size > 0 && (is_set(mask, 0) || (size > 1 && std::memchr(mask, 1, size) != nullptr));
}
bool all(Mask mask, Index size);
Index count(Mask mask, Index size);

/// The rows in the mask, in order.
std::span<Index> rows_in(Arena& arena, Mask mask, Index size);

/// The rows where a vector of any type is not NULL, and where a BOOLEAN vector is true. Constants are expanded.
Mask present_rows(Arena& arena, const Vector& vector);
Mask true_rows(Arena& arena, const Vector& condition);

}  // namespace iskra::inline vector
