// Blocks of 32 bytes, for the few kernels that the compiler cannot vectorise by itself.
#pragma once

#include <algorithm>
#include <cstdint>

#include "column/vector.h"

namespace iskra {

template <class T, std::size_t bytes>
struct LanesOf {
  typedef T Type __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using): GCC drops an alias's attribute
};

template <class T, std::size_t bytes = 32>
using Lanes = typename LanesOf<T, bytes>::Type;

template <class T>
inline constexpr Index lane_count = 32 / sizeof(T);

/// How many blocks hold most rows whole. Taking that many for every row makes the branches predictable.
template <class T>
Index usual_blocks(Index elements, Index rows) {
  constexpr std::int64_t most = Arena::padding / 32;
  const std::int64_t twice_the_mean = 2 * std::int64_t{elements} / std::max(rows, 1);
  return static_cast<Index>(std::min(twice_the_mean / lane_count<T> + 1, most));
}

/// Calls `work` with an unsigned integer of 1, 2, 4 or 8 bytes.
template <class Work>
void with_unsigned(std::size_t width, Work work) {
  if (width == 1) work(std::uint8_t{});
  if (width == 2) work(std::uint16_t{});
  if (width == 4) work(std::uint32_t{});
  if (width == 8) work(std::uint64_t{});
}

}  // namespace iskra
