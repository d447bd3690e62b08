// Checks that the functions of arrays and maps share.
#pragma once

#include "expr/call.h"
#include "expr/function.h"

namespace iskra::inline functions {

/// The type of an argument that must be of this kind. Only an untyped NULL is cast.
Type expect_exactly(Binding& binding, std::size_t argument, Kind kind);

/// Casts an INT or a narrower integer to INT, and refuses all else.
void expect_position(Binding& binding, std::size_t argument);

/// How far Spark widens an element and a value to compare them. It uses the legacy rules here in every mode.
enum class Widening : std::uint8_t { lossless, any_number };

std::optional<Type> common_element(const Type& left, const Type& right, Widening widening = Widening::lossless);

/// Casts the array in argument 0 and a value to a common element type, which it gives.
Type unify_with_element(Binding& binding, std::size_t value, Widening widening = Widening::lossless);

/// Casts the arrays in arguments 0 and 1 to a common type whose elements can be compared, which it gives.
Type unify_arrays(Binding& binding);

/// The length of an array that a function is about to make, or 0 after failing the row where Spark allows none so long.
std::int64_t allowed_length(Call& call, Int128 length);

}  // namespace iskra::inline functions
