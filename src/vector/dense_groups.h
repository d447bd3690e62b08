// A shortcut past the hash table where the one key is an integer whose values lie close together.
#pragma once

#include <cstdint>
#include <limits>

#include "base/buffer.h"
#include "vector/vector.h"

namespace iskra::inline vector {

/// An array of groups with a place for NULL, and one for each value of a range.
class DenseGroups {
 public:
  explicit DenseGroups(MemoryTracker* tracker) : group_at_(tracker) {}

  [[nodiscard]] bool is_in_use() const { return !group_at_.empty(); }

  /// Widens the range for more keys, beside the `known` ones of the groups. False, and out of use, where it would be
  /// too empty. It comes into use at most once, so that no order of keys makes it start over and over.
  bool cover(const Vector& known, const Vector& keys, std::int64_t rows_seen);

  /// Writes each row's group, or -1. Gives whether all have one.
  bool find(const Vector& keys, Index* groups) const;
  /// Makes the missing groups of covered keys, from the number `next` on. Gives the rows that made them.
  void add(const Vector& keys, Index next, Index* groups, Buffer<Index>& added_rows);

 private:
  template <class Work>
  auto with_places(const Vector& keys, Work work) const;

  Buffer<Index> group_at_;
  std::int64_t first_ = 0;
  // The range of all keys so far, which the array exceeds.
  std::int64_t least_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t greatest_ = std::numeric_limits<std::int64_t>::min();
  bool has_seen_keys_ = false;
  bool has_given_up_ = false;
};

}  // namespace iskra::inline vector
