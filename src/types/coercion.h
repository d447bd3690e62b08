// Which types convert to which, in Spark's two sets of rules. The standard mode follows ANSI's.
#pragma once

#include <iskra/options.h>
#include <iskra/type.h>

#include <optional>
#include <span>

namespace iskra::inline types {

/// Whether `CAST(from AS to)` is allowed.
bool can_cast(const Type& from, const Type& to, Mode mode);

/// Whether a VARIANT can hold the values of a type, with objects for its structs and maps.
bool variant_holds(const Type& type);

/// Whether Spark expects NULLs from this cast in the legacy mode, and so refuses it for a map's keys.
bool cast_may_give_null(const Type& from, const Type& to);

/// Whether a function that expects `to` takes an argument of type `from`.
bool can_cast_implicitly(const Type& from, const Type& to, Mode mode);

/// Whether a cast loses nothing, as Spark judges it where a view's query now gives another type.
bool can_up_cast(const Type& from, const Type& to);

/// The type that holds both without loss (Spark's tightest common type).
std::optional<Type> tightest_common_type(const Type& left, const Type& right, Mode mode);

/// The type to which the branches of a CASE, the elements of an array or the sides of a UNION are cast.
/// Without `promote_strings`, a string has nothing in common with other types.
std::optional<Type> wider_type(std::span<const Type> types, Mode mode, bool promote_strings = true);

/// The type to which both sides of a comparison are cast.
std::optional<Type> comparison_type(const Type& left, const Type& right, Mode mode);

/// The type that a guessed schema has for scalars of two types.
std::optional<Type> common_inferred_type(const Type& left, const Type& right);

/// The DECIMAL that Spark takes for a number of this type: DECIMAL(10,0) for INT.
Type decimal_type_for(const Type& numeric);

}  // namespace iskra::inline types
