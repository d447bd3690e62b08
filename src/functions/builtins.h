#pragma once

#include "eval/function.h"

namespace iskra {

/// The built-in functions. The library is made on first use, and never changes.
const Library& builtins();

/// Whether this is one of Spark's functions that iskra does not have.
bool is_unsupported_function(std::string_view name);

}  // namespace iskra
