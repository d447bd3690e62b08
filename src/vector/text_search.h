// Searches for one text in all the texts of a vector that is not constant.
#pragma once

#include <string_view>

#include "vector/vector.h"

namespace iskra::inline vector {

/// Which texts start with `prefix`. Only the answers for `rows` count.
Mask rows_starting_with(Arena& arena, const Vector& texts, std::string_view prefix, Mask rows);

/// The offset of the first `needle` in each text, or -1. Null where a search in each text would be quicker.
const Index* find_in_texts(Arena& arena, const Vector& texts, std::string_view needle, Mask rows);

}  // namespace iskra::inline vector
