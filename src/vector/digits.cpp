#include "vector/digits.h"

#include "base/simd.h"

namespace iskra::inline vector {

Vector with_digits_in(Arena& arena, const Vector& digits, Storage storage) {
  if (digits.storage == storage) return digits;
  const Index slots = digits.constant ? 1 : digits.size;
  const auto convert = [&]<class To>(const auto* from, To /*wanted*/) -> const void* {
    return tabulate(arena.allocate<To>(slots), slots, [from](Index slot) { return from[slot]; });
  };
  const void* data = storage == Storage::int64 ? convert(digits.values<Int128>(), std::int64_t{})
                                               : convert(digits.values<std::int64_t>(), Int128{});
  return {.data = data, .valid = digits.valid, .size = digits.size, .storage = storage, .constant = digits.constant};
}

}  // namespace iskra::inline vector
