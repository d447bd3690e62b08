// Text as a terminal shows it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace iskra::inline io {

/// Appends text that cannot steer a terminal: control characters are escaped, and invalid UTF-8 is replaced.
void append_printable(std::string& out, std::string_view text);

/// The columns that a text takes: two for a wide character, and none for a combining mark.
std::size_t screen_width(std::string_view text);

/// The text, or its start and an ellipsis where it is wider than `width`.
std::string cut_to_width(std::string_view text, std::size_t width);

}  // namespace iskra::inline io
