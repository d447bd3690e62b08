// Reads JSON as Spark does, in one pass and in place.
//
// A strict parser cannot serve. Spark takes single quotes and NaN by default, ignores what follows the first value,
// and needs a number's own digits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/interrupt.h"
#include "base/scan.h"
#include "base/text_bytes.h"
#include "formats/options.h"

namespace iskra::inline formats {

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

/// A scalar, or the opening of an array or an object. It is packed to fit two registers.
class JsonToken {
 public:
  JsonToken(std::string_view raw = "", JsonKind kind = JsonKind::none, bool has_escapes = false)
      : start_(raw.data()), packed_(raw.size() << 16 | (has_escapes ? 256U : 0U) | static_cast<unsigned>(kind)) {}

  /// A scalar as it is written, but without a string's quotes.
  [[nodiscard]] std::string_view raw() const { return {start_, packed_ >> 16}; }
  [[nodiscard]] JsonKind kind() const { return static_cast<JsonKind>(packed_ & 255); }
  [[nodiscard]] bool has_escapes() const { return (packed_ & 256) != 0; }
  [[nodiscard]] bool opens() const { return kind() >= JsonKind::array; }
  /// A string's characters, which lie in the source or else in `scratch` or the arena.
  [[nodiscard]] std::string_view text(std::string& scratch) const {
    return has_escapes() ? unescape(raw(), scratch) : raw();
  }
  [[nodiscard]] std::string_view kept_text(Arena& arena) const {
    return has_escapes() ? unescape(raw(), arena) : raw();
  }
  /// A number's nearest value.
  [[nodiscard]] double to_double() const;
  [[nodiscard]] float to_float() const;

 private:
  static std::string_view unescape(std::string_view raw, std::string& scratch);
  static std::string_view unescape(std::string_view raw, Arena& arena);

  const char* start_;
  std::uint64_t packed_;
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
      : start_(text.data()), at_(start_), end_(text.data() + text.size()), dialect_(dialect) {}

  /// A cursor for the scalars in an array or an object that its caller steps through by `take_exactly`.
  static JsonCursor inside(std::string_view text) {
    JsonCursor json(text, {});
    json.depth_ = 1;
    return json;
  }

  /// The next character after white space, or 0 at the end.
  [[gnu::always_inline]] char peek() {
    if (at_ != end_ && (*at_ > ' ' && *at_ != '/')) [[likely]]
      return *at_;
    return end_ - at_ > 1 && at_[0] == ' ' && at_[1] > ' ' && at_[1] != '/' ? *++at_ : skip_space();
  }

  [[gnu::always_inline]] JsonToken value() {
    const char first = peek();
    if (first == '"') return string('"');
    if (first == '{' || first == '[') return {{at_++, 1}, first == '{' ? JsonKind::object : JsonKind::array};
    return first >= '0' && first <= '9' ? number() : rare_value(first);
  }

  /// A member's name and its colon.
  [[gnu::always_inline]] JsonToken name() {
    const JsonToken token = comes('"') ? quoted_name() : rare_name();
    if (!take(':')) fail("a colon");
    return token;
  }

  /// Goes to the first element or member of what has just been opened, or past its end where there is none.
  [[gnu::always_inline]] bool enter(JsonToken opened) {
    if (take(closer(opened))) return false;
    if (++depth_ > deepest) fail("less nesting");
    return !failed();
  }

  /// Goes to the next element or member, or past the end where there is none.
  [[gnu::always_inline]] bool advance(JsonToken opened) {
    poller_.step();
    if (take(',')) return true;
    --depth_;
    if (!take(closer(opened))) fail(opened.kind() == JsonKind::object ? "a comma or }" : "a comma or ]");
    return false;
  }

  /// Goes past the rest of a value.
  void finish(JsonToken token) {
    if (token.opens()) skip_contents(token.kind());
  }

  [[gnu::always_inline]] bool take(char wanted) {
    if (!comes(wanted)) return false;
    ++at_;
    return true;
  }

  [[gnu::always_inline]] bool take_exactly(std::string_view wanted) {
    if (std::ssize(wanted) > end_ - at_ || !same_bytes(wanted, at_)) return false;
    at_ += wanted.size();
    return true;
  }

  bool at_end() { return peek() == '\0' && at_ == end_; }
  [[nodiscard]] bool failed() const { return expected_ != nullptr; }
  /// What should have stood at the error.
  [[nodiscard]] std::string_view expected() const { return expected_; }
  /// The place of the error, if any, or else of the next character.
  [[nodiscard]] const char* position() const { return failed() ? failed_at_ : at_; }

  [[gnu::cold]] void fail(const char* expected);

 private:
  /// Spark's parser stops at this depth too.
  static constexpr int deepest = 1000;

  [[gnu::always_inline]] bool comes(char wanted) { return (at_ != end_ && *at_ == wanted) || peek() == wanted; }

  static char closer(JsonToken opened) { return opened.kind() == JsonKind::object ? '}' : ']'; }

  /// The first quote, backslash or control character from `at` on, or the end.
  [[gnu::always_inline]] const char* next_special(const char* at, unsigned char quote) const {
    return find_byte(start_, at, end_, [quote](auto c) { return (c == quote) | (c == '\\') | (c < ' '); });
  }

  [[gnu::always_inline]] JsonToken string(char quote) {
    const char* start = at_ + 1;
    const char* stop = next_special(start, quote);
    if (stop == end_ || *stop != quote) [[unlikely]]
      return rare_string(quote);
    at_ = stop + 1;
    return {{start, stop}, JsonKind::string};
  }

  /// Names recur, so the processor predicts a loop over a short one, and need not wait for the result of a search.
  [[gnu::always_inline]] JsonToken quoted_name() {
    constexpr int short_size = 12;
    const char* start = at_ + 1;
    if (end_ - start < short_size) return string('"');
#pragma GCC unroll 12
    for (int size = 0; size < short_size; ++size) {
      if (start[size] == '"') {
        at_ = start + size + 1;
        return {{start, start + size}, JsonKind::string};
      }
      if (start[size] < ' ' || start[size] == '\\') break;
    }
    return string('"');
  }

  [[gnu::always_inline]] JsonToken number() {
    const char* start = at_;
    const char* whole_end = start + 1;
    while (whole_end != end_ && *whole_end >= '0' && *whole_end <= '9') ++whole_end;
    if (whole_end == end_ || depth_ == 0) return rare_number();
    const char* stop = *whole_end == '.' ? after_digits(whole_end + 1) : whole_end;
    const bool is_plain =
        stop != end_ && (*stop | ' ') != 'e' && stop != whole_end + 1 && (*start != '0' || whole_end == start + 1);
    if (!is_plain) return rare_number();
    at_ = stop;
    return {{start, stop}, stop == whole_end ? JsonKind::integer : JsonKind::real};
  }

  [[nodiscard]] const char* after_digits(const char* at) const { return skip_digits(start_, at, end_); }

  char skip_space();
  void skip_contents(JsonKind kind);
  JsonToken rare_value(char first);
  JsonToken rare_name();
  JsonToken rare_string(char quote);
  JsonToken rare_number();
  JsonToken word();

  const char* start_;
  const char* at_;
  const char* end_;
  const char* failed_at_ = nullptr;
  const char* expected_ = nullptr;
  int depth_ = 0;
  JsonDialect dialect_;
  InterruptPoller poller_;
};

}  // namespace iskra::inline formats
