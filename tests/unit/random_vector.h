// Random columns in every layout that the column model allows.
#pragma once

#include <random>

#include "vector/vector.h"

namespace iskra::testing {

/// Values of any type, with real values under the NULLs, and lists that start late, overlap or come out of order.
Vector random_vector(Arena& arena, std::mt19937& random, const Type& type, Index size);

}  // namespace iskra::testing
