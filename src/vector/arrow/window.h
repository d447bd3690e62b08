#pragma once

#include <cstdint>

#include "vector/arrow/layout.h"
#include "vector/vector.h"

namespace iskra::inline vector {

/// The rows [first, first + size) of an Arrow array, checked. The work is proportional to those rows, unless
/// `is_scattered`.
Vector import_window(Arena& arena, const ArrowLayout& layout, const ArrowArray& array, std::int64_t first, Index size);

/// Whether a few rows may refer to values anywhere in the array, so that it is best imported whole.
bool is_scattered(const ArrowLayout& layout);

}  // namespace iskra::inline vector
