// Whole vectors of texts. Read one text by `Cell::as<std::string_view>()` or `values<TextView>()[row].view()`, and
// write texts through a `Builder` or `text_vector`.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "vector/vector.h"

namespace iskra::inline vector {

/// The vector of these texts. Its slots take the place of the views, which must not be read again.
Vector text_vector(std::string_view* texts, Index size, Mask valid = nullptr);
/// The same, more quickly, where `TextView::longest_inline` bytes can be read from the start of each text.
Vector padded_text_vector(std::string_view* texts, Index size);

/// The sum of the sizes of the texts in the mask, and the same of those that lie outside their slots.
std::size_t text_bytes(const TextView* texts, Index size, Mask valid);
std::size_t long_text_bytes(const TextView* texts, Index size, Mask valid);

/// Copies the texts in the mask, and makes the others empty. The long ones go side by side into `room`, whose size
/// is their `long_text_bytes`.
void copy_texts(const TextView* texts, Index size, Mask valid, TextView* copies, std::span<char> room);

/// Whether one quick pass shows that all slots hold ASCII. It can where the long texts lie side by side.
bool is_surely_ascii(const TextView* texts, Index size);

/// Which texts of a vector that is not constant start with `prefix`. Only the answers for `rows` count.
Mask rows_starting_with(Arena& arena, const Vector& texts, std::string_view prefix, Mask rows);

}  // namespace iskra::inline vector
