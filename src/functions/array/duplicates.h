// Finds equal elements within each row. Set functions and maps are built on this.
#pragma once

#include <span>

#include "vector/segments.h"

namespace iskra::inline functions {

/// Spark's set functions keep -0.0 and 0.0 apart where they are whole elements; maps do not.
enum class Zeros : std::uint8_t { equal, distinct };

/// For each element, the first in its row that equals it. NULL equals NULL.
const Index* first_equals(Arena& arena, const Flattened& lists, Zeros zeros);

/// The elements that are the first of their value in their row.
Mask first_occurrences(Arena& arena, const Index* first_equals, Index size);

struct Joined : Flattened {
  /// The part of list j in row i is segment `i * lists + j`.
  Segments parts;
};

/// In each of `rows`, the elements of all the lists, one after the other.
Joined join_lists(Arena& arena, std::span<const Vector> lists, Mask rows);

/// The elements of two joined lists that come from the first.
Mask from_first_list(Arena& arena, const Joined& joined);

}  // namespace iskra::inline functions
