#pragma once

#include "expr/call.h"

namespace iskra::inline functions {

/// The rows in which two vectors of one type are equal, and in which the left is less. Either may be constant.
/// A row in which one is NULL means nothing.
Mask equal_rows(Arena& arena, const Vector& left, const Vector& right, Mask rows = nullptr);
Mask less_rows(Arena& arena, const Vector& left, const Vector& right, Mask rows = nullptr);

}  // namespace iskra::inline functions
