// The arithmetic operators on numbers, which those on intervals and bits build on.
#pragma once

#include <cstdint>
#include <string_view>

#include "expr/call.h"
#include "expr/function.h"

namespace iskra::inline functions {

enum class Operator : std::uint8_t { add, subtract, multiply, divide, quotient, remainder, positive_remainder };

/// Casts a string beside another operand as Spark does for arithmetic.
void promote_strings(Binding& binding);
void cast_both(Binding& binding, const Type& type);
/// Casts both operands to their common type, or to `for_nulls` if neither has a type, and returns it. DECIMALs keep
/// their own precisions.
Type unify_operands(Binding& binding, Kind for_nulls);
[[noreturn]] void refuse_operands(const Binding& binding, std::string_view expected);

/// Like `apply`, for arguments that have the storage of the parameters, whatever their types.
NodePtr apply_to_bits(Binding& binding, Overload overload, const Type& result);

/// The kernel for two integers of `kind`. An overflow fails with `condition`, or wraps where that is empty.
Overload integer_arithmetic(Operator operation, Kind kind, std::string_view condition);
Overload floating_arithmetic(Operator operation, Kind kind);
/// The same for `-x`, or for `abs(x)`.
Overload integer_negation(bool absolute, Kind kind, std::string_view condition);

NodePtr bind_decimal_arithmetic(Binding& binding, Operator operation);

std::nullopt_t fail_zero_divisor(Call& call, Operator operation);

}  // namespace iskra::inline functions
