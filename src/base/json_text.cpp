#include "base/json_text.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <unicode/unistr.h>

#include <iterator>

#include "base/scan.h"
#include "base/text_bytes.h"
#include "base/utf8.h"

namespace iskra::inline base {
namespace {

[[gnu::noinline]] void append_escape(std::string& out, char16_t unit) {
  constexpr std::u16string_view special = u"\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  const std::size_t found = special.find(unit);
  if (found != std::u16string_view::npos) {
    out.append({'\\', letters[found]});
  } else {
    fmt::format_to(std::back_inserter(out), "\\u{:04X}", static_cast<unsigned>(unit));
  }
}

}  // namespace

[[gnu::flatten, gnu::noinline]] void append_json_string(std::string& out, std::string_view text, JsonEscapes escapes) {
  std::string repaired;
  if (!is_ascii(text) && !is_valid_utf8(text)) text = repaired = make_valid_utf8(text);
  // The first byte of a character tells its range.
  const unsigned char last_plain = escapes == JsonEscapes::none           ? 0xFF
                                   : escapes == JsonEscapes::beyond_ascii ? 0x7F
                                                                          : 0xEF;
  const auto is_escaped = [last_plain](auto c) { return (c < ' ') | (c == '"') | (c == '\\') | (c > last_plain); };
  const char* const end = text.data() + text.size();
  out += '"';
  for (const char* at = text.data();;) {
    const char* stop = find_byte(text.data(), at, end, is_escaped);
    out.append(at, static_cast<std::size_t>(stop - at));
    if (stop == end) break;
    const std::string_view character = std::string_view(stop, end).substr(0, character_size(*stop));
    const auto units = icu::UnicodeString::fromUTF8(character);
    for (std::int32_t i = 0; i < units.length(); ++i) append_escape(out, units[i]);
    at = stop + character.size();
  }
  out += '"';
}

void append_base64(std::string& out, std::string_view bytes) {
  // OpenSSL counts in an int. Pieces of whole triples need no padding between them.
  constexpr std::size_t piece_size = std::size_t{3} << 20;
  for (std::size_t done = 0; done < bytes.size(); done += piece_size) {
    const std::string_view piece = bytes.substr(done, piece_size);
    const std::size_t start = out.size();
    out.resize(start + (piece.size() + 2) / 3 * 4 + 1);
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(&out[start]), reinterpret_cast<const unsigned char*>(piece.data()),
                    static_cast<int>(piece.size()));
    out.pop_back();
  }
}

}  // namespace iskra::inline base
