#pragma once

#include "vector/vector.h"

namespace iskra::inline vector {

/// The values with a key for each collated string, so that they compare and hash as plain strings do. Of a map, only
/// the keys change.
Vector collation_keys(Arena& arena, const Vector& values, const Type& type);
Type collation_key_type(const Type& type);

}  // namespace iskra::inline vector
