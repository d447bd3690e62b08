// Bytes as hexadecimal digits.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace iskra::inline base {

/// Writes two digits for each byte at `out`, and returns the end.
char* write_hex(char* out, std::string_view bytes, bool upper_case = true);
std::string encode_hex(std::string_view bytes, bool upper_case = true);

/// A digit's value in any radix up to 36, in either case; 36 for any other character.
constexpr int digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | ' ') >= 'a' && (c | ' ') <= 'z' ? (c | ' ') - 'a' + 10 : 36;
}

/// Writes the bytes at `out`, an odd number of digits having a 0 before it. Returns the end, or null for a bad digit.
char* read_hex(char* out, std::string_view digits);
std::optional<std::string> decode_hex(std::string_view digits);

}  // namespace iskra::inline base
