#include "vector/mask.h"

#include <cstring>

#include "base/simd.h"
#include "vector/bits.h"

namespace iskra::inline vector {

std::uint8_t* filled_mask(Arena& arena, Index size, bool value) {
  auto* mask = arena.allocate<std::uint8_t>(size);
  if (size == 1) return new (mask) std::uint8_t(value ? 1 : 0);
  return static_cast<std::uint8_t*>(std::memset(mask, value ? 1 : 0, size));
}

std::uint8_t* copy_mask(Arena& arena, Mask mask, Index size) {
  if (mask == nullptr) return filled_mask(arena, size, true);
  return static_cast<std::uint8_t*>(std::memcpy(arena.allocate<std::uint8_t>(size), mask, size));
}

Mask intersect_masks(Arena& arena, Mask left, Mask right, Index size) {
  return tabulate(arena.allocate<std::uint8_t>(size), size, [=](Index row) { return left[row] & right[row]; });
}

Mask either(Arena& arena, Mask left, Mask right, Index size) {
  if (left == nullptr || right == nullptr) return nullptr;
  return tabulate(arena.allocate<std::uint8_t>(size), size, [=](Index row) { return left[row] | right[row]; });
}

Mask without(Arena& arena, Mask left, Mask right, Index size) {
  if (right == nullptr) return filled_mask(arena, size, false);
  auto* out = arena.allocate<std::uint8_t>(size);
  if (left == nullptr) return tabulate(out, size, [=](Index row) { return right[row] ^ 1; });
  return tabulate(out, size, [=](Index row) { return left[row] & (right[row] ^ 1); });
}

bool all(Mask mask, Index size) { return mask == nullptr || std::memchr(mask, 0, size) == nullptr; }

Index count(Mask mask, Index size) {
  if (mask == nullptr) return size;
  return vectorized(size, [=] {
    Index total = 0;
    for (Index row = 0; row < size; ++row) total += mask[row];
    return total;
  });
}

std::span<Index> rows_in(Arena& arena, Mask mask, Index size) {
  if (mask != nullptr && size >= 32) return Bits(arena, mask, size).positions(arena);
  if (mask != nullptr) {
    auto* rows = arena.allocate<Index>(size);
    std::size_t count = 0;
    for (Index row = 0; row < size; count += mask[row++]) rows[count] = row;
    return {rows, count};
  }
  return {tabulate(arena.allocate<Index>(size), size, [](Index row) { return row; }), static_cast<std::size_t>(size)};
}

Mask present_rows(Arena& arena, const Vector& vector) {
  if (!vector.constant) return vector.valid;
  return vector.is_null(0) ? filled_mask(arena, vector.size, false) : nullptr;
}

Mask true_rows(Arena& arena, const Vector& condition) {
  const Mask values = condition.values<bool>();
  if (condition.constant) return filled_mask(arena, condition.size, !condition.is_null(0) && values[0] != 0);
  return both(arena, values, condition.valid, condition.size);
}

}  // namespace iskra::inline vector
