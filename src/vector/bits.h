#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "vector/vector.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace iskra::inline vector {

/// Up to 64 bytes of a mask as bits.
inline std::uint64_t pack_few(Mask mask, Index size) {
  std::uint64_t word = 0;
  for (Index i = 0; i < size; ++i) word |= std::uint64_t{mask[i]} << i;
  return word;
}

inline std::uint32_t pack_32(Mask mask) {
#if defined(__SSE2__)
  const auto pack_16 = [](Mask half) {
    __m128i bytes;
    std::memcpy(&bytes, half, sizeof bytes);
    return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_slli_epi16(bytes, 7)));
  };
  return pack_16(mask) | pack_16(mask + 16) << 16;
#else
  return static_cast<std::uint32_t>(pack_few(mask, 32));
#endif
}

/// A mask packed to bits. It answers questions about a range without a loop over the range, and so without the
/// branch misses that short arrays cost.
class Bits {
 public:
  /// `mask` must not be the null pointer.
  Bits(Arena& arena, Mask mask, Index size);

  /// The number of set bits before `position`, which may be the size.
  [[nodiscard]] Index rank(Index position) const {
    const std::uint64_t before = (std::uint64_t{1} << (position & 63)) - 1;
    return ranks_[position >> 6] + std::popcount(words_[position >> 6] & before);
  }

  [[nodiscard]] Index count() const { return count_; }

  /// The positions of the set bits, in order.
  [[nodiscard]] std::span<Index> positions(Arena& arena) const;

  /// The `rank` of each of `count` positions.
  [[nodiscard]] Index* ranks(Arena& arena, const Index* positions, Index count) const;

 private:
  std::uint64_t* words_;
  Index* ranks_;
  Index size_;
  Index count_;
};

}  // namespace iskra::inline vector
