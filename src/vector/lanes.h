// Blocks of 32 bytes, for the few kernels that the compiler cannot vectorise by itself.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <limits>

#include "vector/vector.h"

namespace iskra::inline vector {

template <class T, std::size_t bytes>
struct LanesOf {
  typedef T Type __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using): GCC drops an alias's attribute
};

template <class T, std::size_t bytes = 32>
using Lanes = typename LanesOf<T, bytes>::Type;

template <class T>
inline constexpr Index lane_count = 32 / sizeof(T);

/// A value in every lane. It is wrapped because passing a bare block differs between the instruction sets.
template <class T>
struct Splat {
  explicit Splat(T value) {
    // GCC fills a block lane by lane unless it is made of halves that the baseline instructions can hold.
    const Lanes<T, 16> half = Lanes<T, 16>{} + value;
    const auto words = reinterpret_cast<Lanes<std::uint64_t, 16>>(half);
    lanes = reinterpret_cast<Lanes<T>>(__builtin_shufflevector(words, words, 0, 1, 0, 1));
  }

  Lanes<T> lanes;
};

/// How many blocks hold most rows whole. Taking that many for every row makes the branches predictable.
template <class T>
Index usual_blocks(Index elements, Index rows) {
  constexpr std::int64_t most = Arena::padding / 32;
  const std::int64_t twice_the_mean = 2 * std::int64_t{elements} / std::max(rows, 1);
  return static_cast<Index>(std::min(twice_the_mean / lane_count<T> + 1, most));
}

/// The signed integer as wide as T.
template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// Turns the bits of a number, or of a block of them, into integers in Spark's order.
template <class T, class Keys>
void to_order(Keys& keys) {
  if constexpr (std::is_floating_point_v<T>) {
    constexpr auto magnitude = std::numeric_limits<KeyOf<T>>::max();
    constexpr auto infinity = std::bit_cast<KeyOf<T>>(std::numeric_limits<T>::infinity());
    constexpr auto nan = std::bit_cast<KeyOf<T>>(std::numeric_limits<T>::quiet_NaN());
    const Keys size = keys & magnitude;
    keys = keys < 0 ? -size : size;
    keys = size > infinity ? Keys{} + nan : keys;
  }
}

/// Calls `work` with an unsigned integer of 1, 2, 4 or 8 bytes.
template <class Work>
void with_unsigned(std::size_t width, Work work) {
  if (width == 1) work(std::uint8_t{});
  if (width == 2) work(std::uint16_t{});
  if (width == 4) work(std::uint32_t{});
  if (width == 8) work(std::uint64_t{});
}

}  // namespace iskra::inline vector
