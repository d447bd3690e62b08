#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "column/vector.h"

namespace iskra {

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

}  // namespace iskra
