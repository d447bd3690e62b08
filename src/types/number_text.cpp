#include "types/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "types/decimal.h"

namespace iskra::inline types {
namespace {

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

template <class Drops>
std::string_view trim(std::string_view text, Drops drops) {
  while (!text.empty() && drops(text.front())) text.remove_prefix(1);
  while (!text.empty() && drops(text.back())) text.remove_suffix(1);
  return text;
}

bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && Scanner(text).skip_word(word);
}

/// The digits of a number below 10^8, the first in the lowest byte. Each step splits all the parts of the word in two,
/// by a product and a shift that stand for a division.
std::uint64_t eight_digits(std::uint32_t value) {
  const std::uint64_t fours = value / 10'000 | std::uint64_t{value % 10'000} << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
  return (tens | (twos - 10 * tens) << 8) + 0x0101010101010101 * '0';
}

int count_digits(std::uint64_t value) {
  const int estimate = static_cast<int>(std::bit_width(value | 1)) * 1233 >> 12;  // 1233 / 4096 is log10(2)
  return estimate + ((value | 1) >= static_cast<std::uint64_t>(powers_of_ten[estimate]) ? 1 : 0);
}

char* write_text(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

template <class Float>
ShortestDigits find_shortest(Float magnitude) {
  if (magnitude == 0) return {0, 0};
  // fmt's public interface gives these digits only as text, which would have to be read again.
  auto [digits, exponent] = fmt::detail::dragonbox::to_decimal(magnitude);
  if (digits >= 10 || std::isnormal(magnitude)) return {digits, exponent};
  // Java prints two digits at least, and takes the nearest two: 4.9E-324, not 5.0E-324.
  const double tenths = magnitude * 1e100 / std::pow(10.0, exponent + 99);
  const bool below_ten = tenths < 9.95;
  return {static_cast<std::uint64_t>(std::lround(below_ten ? 10 * tenths : tenths)), exponent - (below_ten ? 2 : 1)};
}

/// Java puts a digit on either side of the point.
char* write_digits(char* out, std::uint64_t digits, int places) {
  if (places > 0) return write_with_point(out, digits, places);
  return write_text(write_padded(out, digits * static_cast<std::uint64_t>(powers_of_ten[-places]), 1), ".0");
}

template <class Float>
char* write_float(char* out, Float value) {
  if (std::isnan(value)) return write_text(out, "NaN");
  if (std::signbit(value)) *out++ = '-';
  if (std::isinf(value)) return write_text(out, "Infinity");
  auto [digits, exponent] = find_shortest(std::abs(value));
  const int later_digits = count_digits(digits) - 1;
  const int magnitude = exponent + later_digits;
  if (magnitude >= -3 && magnitude < 7) return write_digits(out, digits, -exponent);
  return write_number(write_text(write_digits(out, digits, later_digits), "E"), std::int64_t{magnitude});
}

template <class Number>
void append(std::string& out, Number value) {
  std::array<char, max_number_size> text{};
  out.append(text.data(), static_cast<std::size_t>(write_number(text.data(), value) - text.data()));
}

template <class Float>
std::optional<Float> parse_hexadecimal(std::string_view text) {
  const std::size_t power = text.find_first_of("pP");
  if (power == std::string_view::npos || text.front() == '-') return std::nullopt;
  Float value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::hex);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error != std::errc::result_out_of_range) return value;
  return text[power + 1] == '-' ? 0 : std::numeric_limits<Float>::infinity();
}

template <class Float>
[[gnu::always_inline]] inline std::optional<Float> parse_magnitude(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (!is_digit(text.front()) && text.front() != '.') {
    if (is_word(text, "inf") || is_word(text, "infinity")) return std::numeric_limits<Float>::infinity();
    return std::nullopt;
  }
  if ((text.back() | ' ') == 'd' || (text.back() | ' ') == 'f') text.remove_suffix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    auto value = parse_hexadecimal<Float>(text.substr(2));
    return value ? std::optional(*value) : std::nullopt;
  }
  Float value = 0;  // set also where it is out of range
  const char* end = text.data() + text.size();
  return fast_float::from_chars(text.data(), end, value).ptr == end ? std::optional(value) : std::nullopt;
}

template <class Float>
[[gnu::always_inline]] inline std::optional<Float> parse_floating(std::string_view text) {
  text = trim_blanks(text);
  Scanner scanner(text);
  const bool negative = scanner.take_minus();
  if (auto magnitude = parse_magnitude<Float>(scanner.rest())) return negative ? -*magnitude : *magnitude;
  if (scanner.rest() == "NaN" || is_word(text, "nan")) return std::numeric_limits<Float>::quiet_NaN();
  return std::nullopt;
}

}  // namespace

std::string_view trim_blanks(std::string_view text) { return trim(text, is_blank); }

std::string_view trim_controls(std::string_view text) {
  return trim(text, [](char c) { return is_blank(c) || c == '\x7F'; });
}

ShortestDigits shortest_digits(double value) { return find_shortest(std::abs(value)); }

char* write_padded(char* out, std::uint64_t value, int width) {
  constexpr std::uint64_t block = 100'000'000;
  int count = std::max(width, count_digits(value));
  if (count > 8) {
    out = write_padded(out, value / block, count - 8);
    value %= block;
    count = 8;
  }
  const std::uint64_t digits = eight_digits(static_cast<std::uint32_t>(value)) >> (64 - 8 * count);
  std::memcpy(out, &digits, sizeof digits);
  return out + count;
}

char* write_with_point(char* out, std::uint64_t digits, int places) {
  auto unit = static_cast<std::uint64_t>(powers_of_ten[std::min(places, 19)]);
  out = write_padded(out, digits / unit, 1);
  *out = '.';
  return places == 0 ? out : write_padded(out + 1, digits % unit, places);
}

char* write_number(char* out, std::int64_t value) {
  *out = '-';
  const auto bits = static_cast<std::uint64_t>(value);
  return write_padded(out + (value < 0 ? 1 : 0), value < 0 ? -bits : bits, 1);
}

char* write_number(char* out, double value) { return write_float(out, value); }
char* write_number(char* out, float value) { return write_float(out, value); }

void append_number(std::string& out, std::int64_t value) { append(out, value); }
void append_number(std::string& out, double value) { append(out, value); }
void append_number(std::string& out, float value) { append(out, value); }

[[gnu::flatten]] bool read_integer(std::int64_t& value, std::string_view text, bool drop_fraction) {
  Scanner scanner(trim_controls(text));
  const bool negative = scanner.take_minus();
  if (scanner.done()) return false;
  Int128 number = scanner.take_number(0, 18).value_or(0);
  if (!scanner.done()) [[unlikely]] {
    for (const char digit : scanner.take_digits()) number = std::min(number * 10 + (digit - '0'), powers_of_ten[20]);
    if (drop_fraction && scanner.skip('.')) scanner.take_digits();
  }
  if (negative) number = -number;
  value = static_cast<std::int64_t>(number);
  return scanner.done() && value == number;
}

bool read_double(double& value, std::string_view text) { return assign(value, parse_floating<double>(text)); }
bool read_float(float& value, std::string_view text) { return assign(value, parse_floating<float>(text)); }

std::optional<bool> parse_boolean(std::string_view text) {
  const auto is_one_of = [word = trim_controls(text)](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [word](std::string_view candidate) { return is_word(word, candidate); });
  };
  if (is_one_of({"true", "t", "yes", "y", "1"})) return true;
  if (is_one_of({"false", "f", "no", "n", "0"})) return false;
  return std::nullopt;
}

bool Scanner::skip_blanks() {
  return !take(static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_blank) - rest_.begin())).empty();
}

std::int64_t fraction_to_micros(std::string_view digits) {
  std::int64_t micros = 0;
  for (std::size_t i = 0; i < 6; ++i) micros = micros * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  return micros;
}

char* write_fraction(char* out, std::int64_t micros) {
  if (micros == 0) return out;
  *out = '.';
  out = write_padded(out + 1, static_cast<std::uint64_t>(micros), 6);
  while (out[-1] == '0') --out;
  return out;
}

}  // namespace iskra::inline types
