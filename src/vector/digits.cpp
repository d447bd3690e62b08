#include "vector/digits.h"

#include "base/simd.h"
#include "types/decimal.h"
#include "vector/mask.h"

namespace iskra::inline vector {

namespace {

/// A quick test, by the bits of all magnitudes together.
bool are_far_below(const std::int64_t* digits, Index size, int precision) {
  return vectorized(size, [=] {
           std::int64_t bits = 0;
           for (Index row = 0; row < size; ++row) bits |= digits[row] ^ digits[row] >> 63;
           return bits;
         }) < powers_of_ten[precision] - 1;
}

}  // namespace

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

bool has_precision(Arena& arena, const Vector& digits, int precision) {
  const Index size = digits.size;
  if (digits.storage == Storage::int64 && are_far_below(digits.values<std::int64_t>(), size, precision)) return true;
  const auto check = [&]<class Digits>(const Digits* values) {
    const auto most = static_cast<Digits>(powers_of_ten[precision] - 1);
    return tabulate(arena.allocate<std::uint8_t>(size), size,
                    [=](Index row) { return (values[row] <= most) & (values[row] >= -most); });
  };
  const Mask fits =
      digits.storage == Storage::int64 ? check(digits.values<std::int64_t>()) : check(digits.values<Int128>());
  return all(fits, size) || !any(without(arena, digits.valid, fits, size), size);
}

}  // namespace iskra::inline vector
