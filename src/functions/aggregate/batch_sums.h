#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "base/simd.h"
#include "vector/lanes.h"

namespace iskra::inline functions {

/// The sums and counts of one batch by group, for few groups and small values.
class BatchSums {
 public:
  static constexpr std::size_t most_groups = 32;

  /// No partial sum of a batch will reach the magnitude `bound`, which is a power of two.
  explicit BatchSums(std::int64_t bound) : bound_(bound) {}

  /// False where a value is too large. The sums are unsigned, so that they may wrap in that case.
  template <class Value>
  bool add(const Index* groups, Mask present, std::span<const Value> values) {
    if (present == nullptr) return add(groups, values, [](std::size_t) { return std::uint64_t{1}; });
    return add(groups, values, [present](std::size_t row) { return std::uint64_t{present[row]}; });
  }

  [[nodiscard]] std::int64_t sum(std::size_t group) const { return total(group, 0); }
  [[nodiscard]] std::int64_t count(std::size_t group) const { return total(group, 1); }

 private:
  /// A sum and a count, which one instruction adds to.
  using Pair = Lanes<std::uint64_t, 16>;
  /// Neighbouring rows add to different copies, so that none waits for the store of the row before.
  static constexpr std::size_t copies = 4;

  /// `counts(row)` is 1, or 0 for a NULL.
  template <class Value, class Counts>
  bool add(const Index* groups, std::span<const Value> values, Counts counts) {
    return vectorized(static_cast<Index>(values.size()), [=, this] {
      const std::size_t rows = values.size();
      const std::uint64_t half_range = bound_ >> std::bit_width(rows);
      std::uint64_t seen = 0;
      const auto checked = [&](std::size_t row) {
        const auto low = static_cast<std::int64_t>(values[row] & -static_cast<Value>(counts(row)));
        seen |= low + half_range;
        // Unless the high half only repeats the low one's sign, all bits are set.
        if constexpr (std::is_same_v<Value, Int128>) seen |= -(counts(row) & (values[row] != low ? 1 : 0));
        return static_cast<std::uint64_t>(low);
      };
      if (groups == nullptr) {
        std::uint64_t sum = 0;
        std::uint64_t count = 0;
        for (std::size_t row = 0; row < rows; ++row) {
          sum += checked(row);
          count += counts(row);
        }
        pairs_[0][0] = Pair{sum, count};
      } else {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < rows; ++row)
          pairs_[groups[row]][row % copies] += Pair{checked(row), counts(row)};
      }
      return seen < 2 * half_range;
    });
  }

  [[nodiscard]] std::int64_t total(std::size_t group, int lane) const {
    std::uint64_t total = 0;
    for (const Pair& pair : pairs_[group]) total += pair[lane];
    return static_cast<std::int64_t>(total);
  }

  std::int64_t bound_;
  std::array<std::array<Pair, copies>, most_groups> pairs_{};
};

}  // namespace iskra::inline functions
