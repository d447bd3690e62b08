// Searches in a long array or map that stays the same while the sought value varies: a constant, or one that a lambda
// has captured. A hash index of it is a last argument of the call, so it is hoisted or folded like any other.
#pragma once

#include "expr/binding.h"
#include "expr/call.h"

namespace iskra::inline functions {

/// Adds the index, if the collection in the first of these arguments varies less than the second does.
bool add_search_index(Binding& binding, std::size_t collection, std::size_t sought);

/// The call's index, where it has one and so many searches in these lists pay for it.
std::optional<Vector> search_index(Call& call, const Vector& lists, Index searches);

/// For each value, its first position in the list of the same row, or -1. A NULL finds a NULL. `index` is that of the
/// lists.
const Index* look_up(Arena& arena, const Vector& lists, const Vector& index, const Vector& values, Mask rows);

}  // namespace iskra::inline functions
