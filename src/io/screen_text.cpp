#include "io/screen_text.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include "base/utf8.h"

namespace iskra::inline io {
namespace {

bool is_plain(std::string_view text) {
  bool plain = true;
  for (const char c : text) plain &= (c >= ' ') & (c <= '~');
  return plain;
}

std::size_t width_of(char32_t code) {
  const auto character = static_cast<UChar32>(code);
  if (character < 0x300) return 1;
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

void append_printable(std::string& out, std::string_view text) {
  constexpr std::string_view letters = "abtnvfr";  // for the codes from '\a' to '\r'
  if (is_plain(text)) {
    out += text;
    return;
  }
  while (!text.empty()) {
    const char* start = text.data();
    const auto character = static_cast<UChar32>(take_code_point(text));
    if (character == replacement_character) {
      out += "\uFFFD";
    } else if (character >= '\a' && character <= '\r') {
      out.append({'\\', letters[character - '\a']});
    } else if (u_charType(character) == U_CONTROL_CHAR || u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL)) {
      fmt::format_to(std::back_inserter(out), "\\u{:04X}", character);
    } else {
      out.append(start, text.data());
    }
  }
}

std::size_t screen_width(std::string_view text) {
  if (is_plain(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) width += width_of(take_code_point(text));
  return width;
}

std::string cut_to_width(std::string_view text, std::size_t width) {
  if (screen_width(text) <= width) return std::string(text);
  std::size_t kept = 0;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty(); kept = text.size() - rest.size()) {
    used += width_of(take_code_point(rest));
    if (used >= width) break;
  }
  return std::string(text.substr(0, kept)) + "…";
}

}  // namespace iskra::inline io
