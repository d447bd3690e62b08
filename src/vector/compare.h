// Spark's order, equality and hash of values, for every type.
//
// NaN equals NaN and is the greatest number, the two zeros are equal, texts compare by bytes, and a NULL equals
// NULL and is the least value. Both sides must have the same type.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "vector/vector.h"

namespace iskra::inline vector {

template <class T>
[[gnu::always_inline]] inline bool equal_values(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return (left == right) | ((left != left) & (right != right));
  } else {
    return left == right;
  }
}

template <class T>
bool less_value(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return !(left >= right) & (left == left);
  } else {
    return left < right;
  }
}

/// Negative, zero or positive.
int compare(Cell left, Cell right);
bool equal(Cell left, Cell right);

/// Equal values have equal hashes. These serve hash tables; they are not Spark's `hash`.
std::uint64_t hash_of(Cell value);
std::uint64_t hash_text(std::string_view text);

inline std::uint64_t mix_hash(std::uint64_t left, std::uint64_t right) {
  const UInt128 product = UInt128{left ^ 0x9E3779B97F4A7C15} * (right ^ 0xD1B54A32D192ED03);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// The `hash_of` each row of a vector that is not constant.
std::uint64_t* hash_rows(Arena& arena, const Vector& vector);

}  // namespace iskra::inline vector
