// Texts that lie in order in one buffer, as those of a stored column or of `split` do. They can be copied as a whole.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "vector/vector.h"

namespace iskra::inline vector {

struct TextRun {
  /// From the start of the first text to the end of the last.
  std::string_view bytes;
  /// The bytes between neighbours: 0 or 1. They mean nothing, but are too few to lie outside the buffer.
  std::size_t gap;
};

/// The run of all slots of a vector that is not constant, NULL or not, if they form one and are more than a few.
std::optional<TextRun> find_text_run(const Vector& texts);

}  // namespace iskra::inline vector
