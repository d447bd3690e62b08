#pragma once

#include <iskra/value.h>

#include <memory>

#include "vector/vector.h"

namespace iskra {

/// A value with its own copy of a cell, made in one allocation. The copy must fit the budget of `scratch`, if any.
Value packed_value(Arena& scratch, Cell cell, const std::shared_ptr<const Type>& type);

}  // namespace iskra
