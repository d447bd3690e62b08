#include "base/utf8.h"

#include <simdjson.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/interrupt.h"
#include "base/scan.h"

namespace iskra::inline base {
namespace {

/// Negative for an invalid sequence.
UChar32 take_checked(std::string_view& text) {
  const auto available = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t size = 0;
  UChar32 code = 0;
  U8_NEXT(text, size, available, code);
  text.remove_prefix(size);
  return code;
}

/// Tests eight starts at a time by the needle's first and last byte. There are at least eight.
std::size_t find_by_ends(std::string_view text, std::string_view needle, std::size_t from) {
  constexpr std::uint64_t ones = high_bits >> 7;
  const std::uint64_t firsts = ones * static_cast<unsigned char>(needle.front());
  const std::uint64_t lasts = ones * static_cast<unsigned char>(needle.back());
  const std::size_t last_block = text.size() - needle.size() - 7;
  for (std::size_t at = from;; at = std::min(at + 8, last_block)) {
    const std::uint64_t differences = (load_word<std::uint64_t>(text.data() + at) ^ firsts) |
                                      (load_word<std::uint64_t>(text.data() + at + needle.size() - 1) ^ lasts);
    for (std::uint64_t hits = (differences - ones) & ~differences & high_bits; hits != 0; hits &= hits - 1) {
      const std::size_t start = at + std::countr_zero(hits) / 8;
      if (same_bytes(needle, text.data() + start)) return start;
    }
    if (at == last_block) return std::string_view::npos;
  }
}

}  // namespace

std::size_t utf16_length(std::string_view text) {
  return character_count(text) + std::ranges::count_if(text, [](unsigned char byte) { return byte >= 0xF0; });
}

char32_t take_wide_code_point(std::string_view& text) {
  const UChar32 code = take_checked(text);
  return code < 0 ? replacement_character : static_cast<char32_t>(code);
}

std::string encode_code_point(char32_t code) {
  if (U_IS_SURROGATE(code) || code > 0x10FFFF) return "?";
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code);
  return {bytes.data(), size};
}

bool is_valid_utf8(std::string_view text) {
  return is_ascii(text) || simdjson::validate_utf8(text.data(), text.size());
}

std::string make_valid_utf8(std::string_view text) {
  if (is_valid_utf8(text)) return std::string(text);
  std::string valid;
  for (InterruptPoller poller; !text.empty(); poller.step()) valid += encode_code_point(take_code_point(text));
  return valid;
}

std::size_t find_text(std::string_view text, std::string_view needle, std::size_t from) {
  constexpr std::size_t short_needle = 32;
  if (needle.size() == 1 && from <= text.size()) {
    const char* end = text.data() + text.size();
    const char* found =
        find_byte(text.data(), text.data() + from, end,
                  [wanted = static_cast<unsigned char>(needle.front())](auto c) { return c == wanted; });
    return found == end ? std::string_view::npos : found - text.data();
  }
  if (needle.empty() || from > text.size() || text.size() - from < needle.size() + 7) return text.find(needle, from);
  if (needle.size() <= short_needle) return find_by_ends(text, needle, from);
  const void* found = memmem(text.data() + from, text.size() - from, needle.data(), needle.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace iskra::inline base
