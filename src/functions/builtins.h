#pragma once

#include "expr/function.h"

namespace iskra::inline functions {

/// The built-in functions. The library is made on first use, and never changes.
const FunctionRegistry& builtins();

/// Whether this is one of Spark's functions that iskra does not have.
bool is_unsupported_function(std::string_view name);

}  // namespace iskra::inline functions
