// Searches within each row's list. The lists are read where they lie, so a shared one is never copied.
#pragma once

#include "expr/call.h"

namespace iskra::inline functions {

/// For each live row, the position in its list of the first element that equals `values[row]`; otherwise -1.
/// A NULL element equals nothing.
const Index* first_matches(Call& call, const Vector& lists, const Vector& values);

/// The lists in which no element is NULL.
Mask lists_without_nulls(Arena& arena, const Vector& lists);

/// Each live row's greatest or least element that is not NULL, and the first of equals; NULL if it has none.
Vector extremes(Call& call, const Vector& lists, bool greatest);

/// Each row's element at `positions[row]`, counted from 0; NULL where the list has none there.
Vector elements_at(Arena& arena, const Vector& lists, const Index* positions);

}  // namespace iskra::inline functions
