// Collations in bound expressions. Kernels know nothing of them: whatever compares collated strings gets their keys.
#pragma once

#include "expr/binding.h"

namespace iskra::inline expr {

/// A value that compares, sorts and hashes as the collations in this one say; the value itself where it has none.
NodePtr collation_key(const NodePtr& value);

/// Throws where a string in the type was made from strings of different collations.
void expect_determinate(const Type& type, std::string_view condition = "INDETERMINATE_COLLATION_IN_EXPRESSION");

CollationStrength collation_strength_of(const Bound& value);
/// That of a call's result: the greatest of its arguments that hold strings.
CollationStrength collation_strength_of(std::span<const Bound> arguments);

/// Gives these arguments the collations of the firmest. With `renames`, a literal shows its new collation in its name.
void unify_collations(Binding& binding, std::span<const std::size_t> positions, bool renames);

}  // namespace iskra::inline expr
