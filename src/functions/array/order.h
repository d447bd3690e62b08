#pragma once

#include <span>

#include "vector/segments.h"

namespace iskra::inline functions {

struct ElementOrder {
  bool descending = false;
  /// NULLs count as the least value, or else as the greatest.
  bool nulls_least = true;
};

/// The elements in order within each row. Equal ones stay as they were.
std::span<const Index> sorted_order(Arena& arena, const Flattened& lists, ElementOrder direction);

}  // namespace iskra::inline functions
