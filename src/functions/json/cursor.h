// Reads JSON as Spark does, in one pass and in place.
//
// A strict parser cannot serve. Spark takes single quotes and NaN by default, ignores what follows the first value,
// and needs a number's own digits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "column/arena.h"
#include "functions/formats/options.h"

namespace iskra {

/// What is taken besides standard JSON. The defaults are those of the functions that have no options.
struct JsonDialect {
  static JsonDialect of(const FormatOptions& options);

  bool single_quotes = true;
  bool control_characters = true;
  bool non_numbers = false;
  bool comments = false;
  bool bare_names = false;
  bool leading_zeros = false;
  bool any_escape = false;
};

enum class JsonKind : std::uint8_t { none, null, boolean, integer, real, string, array, object };

/// A scalar, or the opening of an array or an object.
struct JsonToken {
  /// A scalar as it is written, but without a string's quotes.
  std::string_view raw;
  JsonKind kind = JsonKind::none;
  bool has_escapes = false;

  [[nodiscard]] bool opens() const { return kind >= JsonKind::array; }
  /// A string's characters, which lie in the source or else in `scratch` or the arena.
  [[nodiscard]] std::string_view text(std::string& scratch) const { return has_escapes ? unescape(scratch) : raw; }
  [[nodiscard]] std::string_view kept_text(Arena& arena) const { return has_escapes ? unescape(arena) : raw; }
  /// A number's nearest value.
  [[nodiscard]] double to_double() const;
  [[nodiscard]] float to_float() const;

 private:
  std::string_view unescape(std::string& scratch) const;
  std::string_view unescape(Arena& arena) const;
};

/// Whether a text is one of Spark's spellings of NaN and the infinities.
bool names_non_number(std::string_view text);

/// After a syntax error every token is `none` and every loop ends, so a reader need only check `failed` at its end.
///
///     for (bool more = json.enter(object); more; more = json.advance(object)) {
///       const JsonToken name = json.name();
///       json.finish(json.value());
///     }
class JsonCursor {
 public:
  JsonCursor(std::string_view text, const JsonDialect& dialect)
      : at_(text.data()), end_(text.data() + text.size()), dialect_(dialect) {}

  /// The next character after white space, or 0 at the end.
  [[gnu::always_inline]] char peek() {
    if (at_ != end_ && (*at_ > ' ' && *at_ != '/')) [[likely]]
      return *at_;
    return skip_space();
  }

  [[gnu::always_inline]] JsonToken value() {
    const char first = peek();
    if (first == '"') return string('"');
    if (first == '{' || first == '[') return {{at_++, 1}, first == '{' ? JsonKind::object : JsonKind::array};
    return first >= '1' && first <= '9' ? number() : rare_value(first);
  }

  /// A member's name and its colon.
  [[gnu::always_inline]] JsonToken name() {
    const JsonToken token = peek() == '"' ? string('"') : rare_name();
    if (!take(':')) fail("a colon");
    return token;
  }

  /// Goes to the first element or member of what has just been opened, or past its end where there is none.
  bool enter(const JsonToken& opened) {
    if (take(closer(opened))) return false;
    if (++depth_ > deepest) fail("less nesting");
    return !failed();
  }

  /// Goes to the next element or member, or past the end where there is none.
  bool advance(const JsonToken& opened) {
    if (take(',')) return true;
    --depth_;
    if (!take(closer(opened))) fail(opened.kind == JsonKind::object ? "a comma or }" : "a comma or ]");
    return false;
  }

  /// Goes past the rest of a value.
  void finish(const JsonToken& token) {
    if (token.opens()) skip_contents(token);
  }

  [[gnu::always_inline]] bool take(char wanted) {
    if ((at_ == end_ || *at_ != wanted) && peek() != wanted) return false;
    ++at_;
    return true;
  }

  bool at_end() { return peek() == '\0' && at_ == end_; }
  [[nodiscard]] bool failed() const { return expected_ != nullptr; }
  /// What should have stood at the error.
  [[nodiscard]] std::string_view expected() const { return expected_; }
  /// The place of the error, if any, or else of the next character.
  [[nodiscard]] const char* position() const { return failed() ? failed_at_ : at_; }

  void fail(const char* expected);

 private:
  /// Spark's parser stops at this depth too.
  static constexpr int deepest = 1000;

  static char closer(const JsonToken& opened) { return opened.kind == JsonKind::object ? '}' : ']'; }

  /// The first quote, backslash or control character from `at` on, or the end.
  [[nodiscard]] const char* next_special(const char* at, char quote) const {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (; std::endian::native == std::endian::little && end_ - at >= 8; at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, at, sizeof word);
      // A byte below 128 borrows where it is zero, or less than a space.
      const std::uint64_t borrows = ((word ^ (ones * static_cast<std::uint64_t>(quote))) - ones) |
                                    ((word ^ (ones * '\\')) - ones) | (word - ones * ' ');
      const std::uint64_t found = borrows & ~word & (ones * 128);
      if (found != 0) return at + std::countr_zero(found) / 8;
    }
    while (at != end_ && *at != quote && *at != '\\' && static_cast<unsigned char>(*at) >= ' ') ++at;
    return at;
  }

  [[gnu::always_inline]] JsonToken string(char quote) {
    const char* start = at_ + 1;
    const char* stop = next_special(start, quote);
    if (stop == end_ || *stop != quote) [[unlikely]]
      return rare_string(quote);
    at_ = stop + 1;
    return {{start, stop}, JsonKind::string};
  }

  JsonToken number() {
    const char* stop = after_digits(at_ + 1);
    if (stop == end_ || (*stop != ',' && *stop != '}' && *stop != ']') || depth_ == 0) return rare_number();
    const char* start = at_;
    at_ = stop;
    return {{start, stop}, JsonKind::integer};
  }

  [[nodiscard]] const char* after_digits(const char* at) const {
    while (at != end_ && *at >= '0' && *at <= '9') ++at;
    return at;
  }

  char skip_space();
  void skip_contents(const JsonToken& opened);
  JsonToken rare_value(char first);
  JsonToken rare_name();
  JsonToken rare_string(char quote);
  JsonToken rare_number();
  JsonToken word();

  const char* at_;
  const char* end_;
  const char* failed_at_ = nullptr;
  const char* expected_ = nullptr;
  int depth_ = 0;
  JsonDialect dialect_;
};

}  // namespace iskra
