#include "vector/bits.h"

#include <array>
#include <cstring>

#include "base/simd.h"

namespace iskra::inline vector {
namespace {

using EightIndices = Index __attribute__((vector_size(32)));

/// For each byte, the positions of its set bits.
alignas(32) constexpr auto set_bits = [] {
  std::array<std::array<Index, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned rest = byte, found = 0; rest != 0; rest &= rest - 1) table[byte][found++] = std::countr_zero(rest);
  }
  return table;
}();

}  // namespace

Bits::Bits(Arena& arena, Mask mask, Index size)
    : words_(arena.allocate<std::uint64_t>(size / 64 + 1)), ranks_(arena.allocate<Index>(size / 64 + 1)), size_(size) {
  count_ = vectorized(size, [words = words_, ranks = ranks_, mask, size] {
    Index seen = 0;
    for (Index first = 0, word = 0; first <= size; first += 64, ++word) {
      words[word] = size - first >= 64 ? pack_32(mask + first) | std::uint64_t{pack_32(mask + first + 32)} << 32
                                       : pack_few(mask + first, size - first);
      ranks[word] = seen;
      seen += std::popcount(words[word]);
    }
    return seen;
  });
}

std::span<Index> Bits::positions(Arena& arena) const {
  auto* out = arena.allocate_padded<Index>(count_);
  vectorized(64, [words = words_, size = size_, out] {
    Index* next = out;
    EightIndices first = {};
    for (Index word = 0; word <= size / 64; ++word) {
      std::uint64_t rest = words[word];
#pragma GCC unroll 8
      for (int byte = 0; byte < 8; ++byte, rest >>= 8, first += 8) {
        EightIndices found;
        std::memcpy(&found, set_bits[rest & 0xFF].data(), sizeof found);
        found += first;
        std::memcpy(next, &found, sizeof found);
        next += std::popcount(rest & 0xFF);
      }
    }
  });
  return {out, static_cast<std::size_t>(count_)};
}

Index* Bits::ranks(Arena& arena, const Index* positions, Index count) const {
  return tabulate(arena.allocate<Index>(count), count, [*this, positions](Index i) { return rank(positions[i]); });
}

}  // namespace iskra::inline vector
