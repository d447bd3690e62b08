// The program's standard streams, and the text files that it reads whole.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace iskra {

/// Writes to standard output, and throws where that fails.
void say(std::string_view text);

/// Writes a line to standard error. Control characters in it, which may come from data, are escaped.
void complain(std::string_view text);

/// The lines of a text with their control characters escaped, except for tabs.
std::string printable_lines(std::string_view text);

bool is_terminal(int descriptor);
bool wants_colour(int descriptor);
/// The terminal's columns, or 0 where it does not tell.
std::size_t terminal_width(int descriptor);

/// Throws where a script is not UTF-8, since its strings would then differ from the same ones in the data.
void expect_utf8(std::string_view script, std::string_view name, std::size_t lines_before = 0);

/// Without a byte-order mark.
std::string read_text(const std::filesystem::path& path);
/// Waits for input, and appends all that has arrived. Returns false at its end.
bool read_standard_input(std::string& text);

}  // namespace iskra
