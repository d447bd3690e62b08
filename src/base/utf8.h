// UTF-8 texts, which may be invalid. Characters are counted as Spark counts them, by their first bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/interrupt.h"
#include "base/text_bytes.h"

namespace iskra::inline base {

inline constexpr std::uint64_t high_bits = 0x8080808080808080;

inline bool is_ascii(std::string_view text) {
  const char* bytes = text.data();
  const std::size_t size = text.size();
  std::uint64_t seen = 0;
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) seen |= load_word<std::uint64_t>(bytes + at);
    seen |= load_word<std::uint64_t>(bytes + size - 8);
  } else if (size >= 4) {
    seen = load_word<std::uint32_t>(bytes) | load_word<std::uint32_t>(bytes + size - 4);
  } else if (size > 0) {
    seen = static_cast<unsigned char>(bytes[0] | bytes[size / 2] | bytes[size - 1]);
  }
  return (seen & high_bits) == 0;
}

/// The bytes in the first `count` characters, or in all if there are fewer.
inline std::size_t prefix_size(std::string_view text, std::size_t count) {
  if (count >= text.size()) return text.size();
  if (is_ascii({text.data(), count})) return count;
  std::size_t at = 0;
  for (InterruptPoller poller; count > 0 && at < text.size(); --count, poller.step()) at += character_size(text[at]);
  return at < text.size() ? at : text.size();
}

inline std::size_t character_count(std::string_view text) {
  if (is_ascii(text)) return text.size();
  std::size_t count = 0;
  InterruptPoller poller;
  for (std::size_t at = 0; at < text.size(); at += character_size(text[at]), poller.step()) ++count;
  return count;
}

/// The length in Java, where a character above U+FFFF counts twice.
std::size_t utf16_length(std::string_view text);

inline constexpr char32_t replacement_character = 0xFFFD;

char32_t take_wide_code_point(std::string_view& text);

/// Removes the first character from a text that has one. An invalid sequence gives U+FFFD.
inline char32_t take_code_point(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first >= 0x80) return take_wide_code_point(text);
  text.remove_prefix(1);
  return first;
}

/// A code point's bytes. As in Java, half of a surrogate pair is a question mark.
std::string encode_code_point(char32_t code);

bool is_valid_utf8(std::string_view text);
/// With U+FFFD for each invalid sequence.
std::string make_valid_utf8(std::string_view text);

/// The first `needle` at or after `from`, or npos, in linear time.
std::size_t find_text(std::string_view text, std::string_view needle, std::size_t from = 0);

}  // namespace iskra::inline base
