#pragma once

#include <cstddef>
#include <string_view>

namespace iskra::inline formats {

/// Whether a spreadsheet may run this CSV field, quoted or not. Some drop the blanks at its start first.
inline bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \n");
  return first != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first]);
}

}  // namespace iskra::inline formats
