#pragma once

#include <span>

#include "expr/call.h"
#include "vector/segments.h"

namespace iskra::inline functions {

/// Row i holds row i of each of the values, of which there is at least one.
Flattened interleave(Arena& arena, std::span<const Vector> values, Index size);

/// An empty array or map for each row of a call.
Vector empty_lists(Call& call);

/// Pads the lists in each of `rows` to the length of the longest, and writes the elements of each to `columns`.
Segments zip_lists(Arena& arena, std::span<const Vector> lists, Index size, Mask rows, Vector* columns);

}  // namespace iskra::inline functions
