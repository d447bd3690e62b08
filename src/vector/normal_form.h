// One form for values that are equal but can be told apart.
#pragma once

#include "vector/vector.h"

namespace iskra::inline vector {

/// Whether equal values of a type may differ: in the sign of a zero, or in the order of a map's entries.
bool has_many_forms(const Type& type);

/// The values with positive zeros, and with their maps' entries in order.
Vector normal_form(Arena& arena, const Vector& values, const Type& type);

}  // namespace iskra::inline vector
