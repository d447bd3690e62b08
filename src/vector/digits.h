// A DECIMAL's digits lie in `int64` slots up to a precision of 18, and in `int128` slots above it. `Cell::as`,
// `Builder::append`, `scalar` and `dense` take and give an Int128 for both.
#pragma once

#include <cstdint>

#include "vector/vector.h"

namespace iskra::inline vector {

/// The same digits in slots of the other width, if `storage` is that. Digits that do not fit lose their high bits.
Vector with_digits_in(Arena& arena, const Vector& digits, Storage storage);

/// Whether no value that is not NULL has more digits.
bool has_precision(Arena& arena, const Vector& digits, int precision);

/// Calls `work(T{})` with the type of a DECIMAL's slots.
template <class Work>
auto with_digits_type(const Type& decimal, Work work) {
  return storage_of(decimal) == Storage::int64 ? work(std::int64_t{}) : work(Int128{});
}

}  // namespace iskra::inline vector
