#include "syntax/tokens.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "base/utf8.h"

namespace iskra::inline syntax {
namespace {

constexpr std::size_t stand_in = 0x7F;

bool is_in_unicode_space(std::string_view text, std::size_t position) {
  constexpr std::array<std::string_view, 17> spaces = {"\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003",
                                                       "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",
                                                       "\u200A", "\u2028", "\u202F", "\u205F", "\u3000"};
  std::size_t lead = position;
  while (lead > 0 && position - lead < 2 && U8_IS_TRAIL(text[lead])) --lead;
  if (!std::string_view("\xC2\xE1\xE2\xE3").contains(text[lead])) return false;
  return std::ranges::any_of(spaces, [&](std::string_view space) {
    return position - lead < space.size() && text.substr(lead).starts_with(space);
  });
}

bool is_word_character(char c) { return c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9'); }

/// The number in the first `digits` characters, if they are all digits of the base.
std::optional<std::uint32_t> fixed_number(std::string_view text, std::size_t digits, int base) {
  if (text.size() < digits) return std::nullopt;
  std::uint32_t number = 0;
  const bool whole = std::from_chars(text.data(), text.data() + digits, number, base).ptr == text.data() + digits;
  return whole ? std::optional(number) : std::nullopt;
}

/// Appends what follows a backslash, and gives the number of characters that it took.
std::size_t append_escape(std::string& out, std::string_view rest) {
  const char letter = rest.front();
  if (const auto unit = letter == 'u' ? fixed_number(rest.substr(1), 4, 16) : std::nullopt) {
    const bool may_pair = U16_IS_LEAD(*unit) && rest.substr(5).starts_with("\\u");
    const std::uint32_t trail = may_pair ? fixed_number(rest.substr(7), 4, 16).value_or(0) : 0;
    out += encode_code_point(U16_IS_TRAIL(trail) ? U16_GET_SUPPLEMENTARY(*unit, trail) : *unit);
    return U16_IS_TRAIL(trail) ? 11 : 5;
  }
  if (const auto code = letter == 'U' ? fixed_number(rest.substr(1), 8, 16) : std::nullopt) {
    out += encode_code_point(*code);
    return 9;
  }
  if (const auto code = letter <= '1' ? fixed_number(rest, 3, 8) : std::nullopt) {
    out += encode_code_point(*code);
    return 3;
  }
  constexpr std::string_view letters = "0bnrtZ";
  constexpr std::array<char, 6> meanings = {'\0', '\b', '\n', '\r', '\t', '\x1A'};
  const std::size_t known = letters.find(letter);
  if (letter == '%' || letter == '_') out += '\\';  // kept for LIKE
  out += known == std::string_view::npos ? letter : meanings[known];
  return 1;
}

}  // namespace

std::size_t ByteStream::LA(ssize_t ahead) {
  const std::size_t at = position_ + static_cast<std::size_t>(ahead > 0 ? ahead - 1 : ahead);
  if (at >= text_.size()) return Token::EOF;
  const auto byte = static_cast<unsigned char>(text_[at]);
  if (byte <= stand_in) return byte;
  return is_in_unicode_space(text_, at) ? ' ' : stand_in;
}

std::string ByteStream::getText(const antlr4::misc::Interval& range) {
  return std::string(text_.substr(std::min(static_cast<std::size_t>(range.a), text_.size()), range.length()));
}

void Tokenizer::start(std::string_view text) {
  bytes_.assign(text);
  _input = &bytes_;
  reset();
}

void Tokenizer::pushMode(std::size_t next) {
  if (modeStack.empty()) comment_start_ = tokenStartCharIndex;
  SqlLexer::pushMode(next);
}

std::unique_ptr<Token> Tokenizer::nextToken() {
  std::unique_ptr<Token> next = SqlLexer::nextToken();
  const std::string_view text = bytes_.text();
  const std::size_t begin = next->getStartIndex();
  if (!modeStack.empty()) {
    modeStack.clear();
    return token_from(comment_start_, text.size(), OPEN_COMMENT);
  }
  if (next->getType() == UNCLOSED_QUOTE) return token_from(begin, text.size(), UNCLOSED_QUOTE);
  // A name may start with a digit, so a point that a word follows is no decimal point: t.2nd.
  if (next->getType() == NUMBER && bytes_.index() < text.size() && is_word_character(text[bytes_.index()])) {
    const std::size_t point = spelling(text, next.get()).find('.');
    if (point == 0) return token_from(begin, begin + 1, DOT);
    if (point != std::string_view::npos) return token_from(begin, begin + point, NUMBER);
  }
  return next;
}

std::unique_ptr<Token> Tokenizer::token_from(std::size_t begin, std::size_t end, std::size_t token_type) {
  bytes_.seek(end);
  return _factory->create({this, _input}, token_type, "", Token::DEFAULT_CHANNEL, begin, end - 1, 0, 0);
}

std::string unescape(std::string_view quoted) {
  const char quote = quoted.back();
  if (quoted.front() != quote) return std::string(quoted.substr(2, quoted.size() - 3));  // r'raw'
  const std::string_view body = quoted.substr(1, quoted.size() - 2);
  std::string value;
  value.reserve(body.size());
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] == '\\') {
      at += append_escape(value, body.substr(at + 1));
    } else {
      value += body[at];
      if (body[at] == quote) ++at;
    }
  }
  return value;
}

std::string unquote(std::string_view quoted) {
  std::string name;
  for (std::size_t at = 1; at + 1 < quoted.size(); at += quoted[at] == '`' ? 2 : 1) name += quoted[at];
  return name;
}

}  // namespace iskra::inline syntax
