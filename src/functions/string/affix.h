// The tests behind `startswith`, `endswith`, `contains` and the simplest patterns of LIKE.
#pragma once

#include <cstdint>
#include <string>

#include "expr/function.h"

namespace iskra::inline functions {

enum class Affix : std::uint8_t { prefix, suffix, infix };

/// Whether the first argument, a STRING, has the part at that place.
Overload affix_test(Affix affix, std::string part);

}  // namespace iskra::inline functions
