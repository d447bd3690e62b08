#include "formats/json/cursor.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/utf8.h"
#include "types/number_text.h"

namespace iskra::inline formats {
namespace {

constexpr std::string_view escape_letters = "bfnrt\"\\/";
constexpr std::string_view escaped_characters = "\b\f\n\r\t\"\\/";

/// The code in `\u20AC` at the start of a text.
std::optional<char16_t> escaped_unit(std::string_view text) {
  std::uint16_t unit = 0;
  const bool is_escape = text.size() >= 6 && text.starts_with("\\u") &&
                         std::from_chars(&text[2], text.data() + 6, unit, 16).ptr == text.data() + 6;
  return is_escape ? std::optional<char16_t>(unit) : std::nullopt;
}

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

}  // namespace

JsonDialect JsonDialect::of(const FormatOptions& options) {
  return {.single_quotes = options.flag("allowSingleQuotes", true),
          .control_characters = options.flag("allowUnquotedControlChars", false),
          .non_numbers = options.flag("allowNonNumericNumbers", true),
          .comments = options.flag("allowComments", false),
          .bare_names = options.flag("allowUnquotedFieldNames", false),
          .leading_zeros = options.flag("allowNumericLeadingZeros", false),
          .any_escape = options.flag("allowBackslashEscapingAnyCharacter", false)};
}

bool names_non_number(std::string_view text) {
  constexpr auto names = std::to_array<std::string_view>({"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"});
  return std::ranges::contains(names, text);
}

double JsonToken::to_double() const { return parse_double(raw()).value_or(NAN); }
float JsonToken::to_float() const { return parse_float(raw()).value_or(NAN); }

std::string_view JsonToken::unescape(std::string_view raw, std::string& scratch) {
  scratch.clear();
  std::string_view rest = raw;
  for (std::size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos;) {
    scratch += rest.substr(0, escape);
    rest.remove_prefix(escape);
    if (const auto unit = escaped_unit(rest)) {
      const auto next = escaped_unit(rest.substr(6));
      const bool is_pair = U16_IS_LEAD(*unit) && next && U16_IS_TRAIL(*next);
      scratch += encode_code_point(is_pair ? U16_GET_SUPPLEMENTARY(*unit, *next) : *unit);
      rest.remove_prefix(is_pair ? 12 : 6);
    } else {
      const std::size_t letter = escape_letters.find(rest[1]);
      scratch += letter == std::string_view::npos ? rest[1] : escaped_characters[letter];
      rest.remove_prefix(2);
    }
  }
  return scratch += rest;
}

std::string_view JsonToken::unescape(std::string_view raw, Arena& arena) {
  std::string scratch;
  return arena.keep(unescape(raw, scratch));
}

void JsonCursor::fail(const char* expected) {
  if (failed()) return;
  expected_ = expected;
  failed_at_ = at_;
  at_ = end_;
}

char JsonCursor::skip_space() {
  while (at_ != end_) {
    const std::string_view rest(at_, end_);
    if (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t') {
      ++at_;
    } else if (dialect_.comments && rest.starts_with("//")) {
      at_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (dialect_.comments && rest.starts_with("/*")) {
      const std::size_t close = rest.find("*/", 2);
      at_ = close == std::string_view::npos ? end_ : at_ + close + 2;
      if (close == std::string_view::npos) fail("the end of a comment");
    } else {
      return *at_;
    }
  }
  return '\0';
}

void JsonCursor::skip_contents(JsonKind kind) {
  const JsonToken opened("", kind);
  for (bool more = enter(opened); more; more = advance(opened)) {
    if (opened.kind() == JsonKind::object) name();
    finish(value());
  }
}

JsonToken JsonCursor::rare_value(char first) {
  if (first == '\'' && dialect_.single_quotes) return string('\'');
  return is_digit(first) || (first == '-' && end_ - at_ > 1 && is_digit(at_[1])) ? rare_number() : word();
}

JsonToken JsonCursor::word() {
  const std::string_view raw(at_, at_ == end_ ? end_ : std::find_if_not(at_ + 1, end_, is_in_word));
  JsonKind kind = raw == "null" ? JsonKind::null : raw == "true" || raw == "false" ? JsonKind::boolean : JsonKind::none;
  if (kind == JsonKind::none && dialect_.non_numbers && names_non_number(raw)) kind = JsonKind::real;
  if (kind == JsonKind::none) {
    fail("a value");
  } else {
    at_ += raw.size();
  }
  return {raw, kind};
}

JsonToken JsonCursor::rare_name() {
  if (peek() == '\'' && dialect_.single_quotes) return string('\'');
  const auto is_in_name = [](char c) { return is_in_word(c) || std::string_view("$@#*+-").contains(c); };
  const std::string_view raw(at_, dialect_.bare_names ? std::find_if_not(at_, end_, is_in_name) : at_);
  at_ += raw.size();
  if (raw.empty()) fail("a name in quotes");
  return {raw, JsonKind::string};
}

JsonToken JsonCursor::rare_string(char quote) {
  const char* start = at_ + 1;
  bool has_escapes = false;
  for (at_ = next_special(start, quote); at_ != end_ && *at_ != quote; at_ = next_special(at_, quote)) {
    if (*at_ != '\\' || end_ - at_ == 1) {
      if (*at_ != '\\' && !dialect_.control_characters) break;
      ++at_;
      continue;
    }
    has_escapes = true;
    const bool is_known =
        escape_letters.contains(at_[1]) || dialect_.any_escape || (at_[1] == '\'' && dialect_.single_quotes);
    if (at_[1] == 'u' ? !escaped_unit({at_, end_}) : !is_known) {
      fail("one of JSON's escapes");
      return {};
    }
    at_ += 2;
  }
  if (at_ != end_ && *at_ == quote) return {{start, at_++}, JsonKind::string, has_escapes};
  fail("a closing quote");
  return {};
}

JsonToken JsonCursor::rare_number() {
  const char* start = at_;
  const auto next_is = [this](char one, char other) { return at_ != end_ && (*at_ == one || *at_ == other); };
  const auto take_digits = [this] {
    const char* first = at_;
    at_ = after_digits(at_);
    if (at_ == first) fail("a digit");
  };
  if (*at_ == '-') ++at_;
  if (*at_ == '0' && after_digits(at_) > at_ + 1 && !dialect_.leading_zeros) fail("a number with no leading zero");
  take_digits();
  const char* whole_end = at_;
  if (next_is('.', '.')) {
    ++at_;
    take_digits();
  }
  if (next_is('e', 'E')) {
    ++at_;
    if (next_is('+', '-')) ++at_;
    take_digits();
  }
  if (depth_ == 0 && at_ != end_ && static_cast<unsigned char>(*at_) > ' ') fail("a space after the number");
  if (failed()) return {};
  return {{start, at_}, at_ == whole_end ? JsonKind::integer : JsonKind::real};
}

}  // namespace iskra::inline formats
