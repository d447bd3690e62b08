// A shortcut past the hash table where there are few groups.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vector/vector.h"

namespace iskra::inline vector {

/// A perfect hash of some groups' keys, which are integers or short texts and never NULL. It takes one column at a
/// time, with no branch: a pass finds the only group that each row can be in, and another confirms it.
class FewGroups {
 public:
  /// Indexes these groups, or none if they are too many or do not suit.
  void index(Arena& arena, std::span<const Vector> known);
  /// Writes each row's group, or gives false unless all rows are in the indexed ones. `known` may have grown since.
  bool find(Arena& arena, std::span<const Vector> known, std::span<const Vector> keys, Index* groups) const;

 private:
  std::vector<std::uint8_t> group_at_;
  std::uint64_t multiplier_ = 0;
  Index indexed_ = 0;
};

}  // namespace iskra::inline vector
