// Numbers and booleans to and from text, as Spark's casts read and write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace iskra::inline types {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without the bytes up to the space at either end, as Java's `trim`. `trim_controls` also drops DEL.
std::string_view trim_blanks(std::string_view text);
std::string_view trim_controls(std::string_view text);

/// `digits` times 10^`exponent`.
struct ShortestDigits {
  std::uint64_t digits;
  int exponent;
};
/// The digits that Java prints for the magnitude of a finite number.
ShortestDigits shortest_digits(double value);

/// Room for any text that the `write_` functions make.
inline constexpr std::size_t max_number_size = 32;

/// Each writes at `out` and returns the end. Floats look as in Java: `1.0`, `1.0E7`, `NaN`, `-Infinity`.
char* write_number(char* out, std::int64_t value);
char* write_number(char* out, double value);
char* write_number(char* out, float value);
/// At least `width` digits, with leading zeros. It needs room for eight, however few there are.
char* write_padded(char* out, std::uint64_t value, int width);
/// `digits` / 10^`places`, for at most 19 digits.
char* write_with_point(char* out, std::uint64_t digits, int places);

void append_number(std::string& out, std::int64_t value);
void append_number(std::string& out, double value);
void append_number(std::string& out, float value);

/// The value that `read(value, arguments...)` sets, unless it returns false.
template <class T, class... Parameters, class... Arguments>
[[gnu::always_inline]] inline std::optional<T> read_optional(bool (*read)(T&, Parameters...),
                                                             const Arguments&... arguments) {
  T value{};
  if (!read(value, arguments...)) return std::nullopt;
  return value;
}

/// The reverse.
template <class T>
[[gnu::always_inline]] inline bool assign(T& value, const std::optional<T>& found) {
  if (found) value = *found;
  return found.has_value();
}

/// With `drop_fraction`, as in the legacy mode, `12.9` is 12.
bool read_integer(std::int64_t& value, std::string_view text, bool drop_fraction);
inline std::optional<std::int64_t> parse_integer(std::string_view text, bool drop_fraction = false) {
  return read_optional(read_integer, text, drop_fraction);
}

/// Java's syntax (`1e3`, `1.5d`, `0x1p3`), and `inf`, `infinity` and `nan` in any case.
bool read_double(double& value, std::string_view text);
bool read_float(float& value, std::string_view text);
inline std::optional<double> parse_double(std::string_view text) { return read_optional(read_double, text); }
inline std::optional<float> parse_float(std::string_view text) { return read_optional(read_float, text); }

/// `t`, `true`, `y`, `yes`, `1` and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

/// Reads a text from left to right. A `take_` or `skip` that finds nothing consumes nothing.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  bool skip(char c) {
    const bool found = !done() && rest_.front() == c;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }
  /// Letters match in any case.
  bool skip_word(std::string_view word) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c | ' ' : c; };
    if (word.size() > rest_.size()) return false;
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (word[i] != rest_[i] && lower(word[i]) != lower(rest_[i])) return false;
    }
    rest_.remove_prefix(word.size());
    return true;
  }
  /// Whether there was any white space.
  bool skip_blanks();
  /// Skips a sign, and tells whether it is a minus.
  bool take_minus() { return !skip('+') && skip('-'); }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_digits(std::size_t most = std::string_view::npos) {
    std::size_t size = 0;
    while (size < most && size < rest_.size() && is_digit(rest_[size])) ++size;
    return take(size);
  }
  /// A number of `least` to `most` digits, which is at most 18. It leaves further digits.
  [[gnu::always_inline]] std::optional<std::int64_t> take_number(std::size_t least, std::size_t most) {
    std::int64_t value = 0;
    std::size_t size = 0;
    for (; size < most && size < rest_.size() && is_digit(rest_[size]); ++size) value = value * 10 + rest_[size] - '0';
    if (size < least) return std::nullopt;
    rest_.remove_prefix(size);
    return value;
  }

 private:
  std::string_view rest_;
};

/// The microseconds in the digits after a second's point. Further digits are dropped.
std::int64_t fraction_to_micros(std::string_view digits);
/// Writes `.25` for 250,000 microseconds, and nothing for none.
char* write_fraction(char* out, std::int64_t micros);

}  // namespace iskra::inline types
