// Whole vectors of texts. Read one text by `Cell::as<std::string_view>()` or `values<TextView>()[row].view()`, and
// write texts through a `Builder` or `text_vector`.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "vector/vector.h"

namespace iskra::inline vector {

/// The vector of these texts. Its slots take the place of the views, which must not be read again.
Vector text_vector(std::string_view* texts, Index size, Mask valid = nullptr);
/// The same, more quickly, where `TextView::longest_inline` bytes can be read from the start of each text.
Vector padded_text_vector(std::string_view* texts, Index size);

/// The sum of the sizes of the texts, and the same of those in the mask that lie outside their slots.
std::size_t text_bytes(const TextView* texts, Index size);
std::size_t long_text_bytes(const TextView* texts, Index size, Mask valid);

/// Copies the texts in the mask, and makes the others empty. The long ones go side by side into `room`, whose size
/// is their `long_text_bytes`.
void copy_texts(const TextView* texts, Index size, Mask valid, TextView* copies, std::span<char> room);

/// The bytes of all long texts, if they lie side by side and in order, as those of a stored column mostly do.
std::optional<std::string_view> long_text_run(const TextView* texts, Index size);

/// Whether all slots hold ASCII. It gives false, without reading them, for texts that are long on average.
bool are_short_and_ascii(const TextView* texts, Index size);

/// The texts of a vector, which may be constant, in some rows.
struct TextPart {
  const Vector* texts;
  Mask rows;
};

/// Each row's parts, end to end.
Vector concatenate_texts(Arena& arena, std::span<const TextPart> parts, Index size);

}  // namespace iskra::inline vector
