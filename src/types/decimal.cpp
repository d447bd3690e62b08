#include "types/decimal.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <limits>

#include "types/number_text.h"

namespace iskra::inline types {
namespace {

/// Holds any product of a DECIMAL's digits and a power of ten that arithmetic needs.
using Wide = boost::multiprecision::int512_t;

bool fits_64_bits(Int128 value) { return value == static_cast<std::int64_t>(value); }

Int128 magnitude_of(Int128 value) { return value < 0 ? -value : value; }

/// `digits` times 10^`places`, where that has at most 37 digits or no more than before.
[[gnu::always_inline]] inline std::optional<Int128> shifted(Int128 digits, int places) {
  constexpr int room = max_decimal_precision - 1;  // so that two of them can be added
  if (places > room || !fits_precision(digits, room - places)) return std::nullopt;
  return digits * powers_of_ten[places];
}

Wide widened(Int128 digits, int places) {
  Wide value = digits;
  for (; places > 0; places -= max_decimal_precision) value *= powers_of_ten[std::min(places, max_decimal_precision)];
  return value;
}

std::optional<Int128> narrowed(const Wide& value, const Type& type) {
  return abs(value) < powers_of_ten[type.precision()] ? std::optional(static_cast<Int128>(value)) : std::nullopt;
}

std::optional<Int128> rescale_wide(const Wide& value, int scale, const Type& type) {
  if (scale <= type.scale()) return narrowed(value * widened(1, type.scale() - scale), type);
  return narrowed(rounded_quotient(value, widened(1, scale - type.scale()), Rounding::half_up), type);
}

/// Applies `operation` to both numbers' digits at their common scale.
template <class Operation>
std::optional<Int128> aligned(Decimal left, Decimal right, const Type& type, Operation operation) {
  const int scale = std::max(left.scale, right.scale);
  auto first = shifted(left.digits, scale - left.scale);
  auto second = shifted(right.digits, scale - right.scale);
  if (first && second) return rescale({operation(*first, *second), scale}, type);
  return rescale_wide(operation(widened(left.digits, scale - left.scale), widened(right.digits, scale - right.scale)),
                      scale, type);
}

/// Room for the digits of any Int128, and an exponent.
using Text = std::array<char, 64>;

char* write_digits(char* out, Int128 magnitude) {
  constexpr int part = 18;
  if (fits_64_bits(magnitude)) return write_padded(out, static_cast<std::uint64_t>(magnitude), 1);
  out = write_digits(out, magnitude / powers_of_ten[part]);
  return write_padded(out, static_cast<std::uint64_t>(magnitude % powers_of_ten[part]), part);
}

template <class Float>
Float to_floating(Decimal value, int exact_powers, std::optional<Float> (*parse)(std::string_view)) {
  // The quotient of two exact numbers is rounded correctly.
  constexpr Int128 exact_digits = Int128{1} << std::numeric_limits<Float>::digits;
  if (magnitude_of(value.digits) <= exact_digits && value.scale >= 0 && value.scale <= exact_powers) {
    return static_cast<Float>(static_cast<std::int64_t>(value.digits)) /
           static_cast<Float>(static_cast<std::int64_t>(powers_of_ten[value.scale]));
  }
  Text text{};
  char* end = write_digits(text.data(), magnitude_of(value.digits));
  *end = 'e';
  const Float magnitude = parse({text.data(), write_number(end + 1, -std::int64_t{value.scale})}).value_or(0);
  return value.digits < 0 ? -magnitude : magnitude;
}

std::string_view without_leading_zeros(std::string_view digits) {
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

}  // namespace

int digit_count(Int128 digits) {
  return std::max(
      1, static_cast<int>(std::ranges::upper_bound(powers_of_ten, magnitude_of(digits)) - powers_of_ten.begin()));
}

Int128 divide_rounded(Int128 dividend, Int128 divisor, Rounding rounding) {
  if (fits_64_bits(dividend) && fits_64_bits(divisor) && divisor > 0) {
    return rounded_quotient(static_cast<std::int64_t>(dividend), static_cast<std::int64_t>(divisor), rounding);
  }
  return rounded_quotient(dividend, divisor, rounding);
}

std::optional<Int128> add(Decimal left, Decimal right, const Type& type) {
  return aligned(left, right, type, [](const auto& first, const auto& second) { return first + second; });
}

std::optional<Int128> multiply(Decimal left, Decimal right, const Type& type) {
  const int scale = left.scale + right.scale;
  Int128 product = 0;
  if (!__builtin_mul_overflow(left.digits, right.digits, &product) && fits_precision(product, max_decimal_precision)) {
    return rescale({product, scale}, type);
  }
  return rescale_wide(Wide(left.digits) * right.digits, scale, type);
}

std::optional<Int128> divide(Decimal left, Decimal right, const Type& type, Rounding rounding) {
  const int places = type.scale() - left.scale + right.scale;
  const int left_places = std::max(places, 0);
  const int right_places = std::max(-places, 0);
  const auto dividend = shifted(left.digits, left_places);
  const auto divisor = shifted(right.digits, right_places);
  if (dividend && divisor) return rescale({divide_rounded(*dividend, *divisor, rounding), type.scale()}, type);
  return narrowed(rounded_quotient(widened(left.digits, left_places), widened(right.digits, right_places), rounding),
                  type);
}

std::optional<Int128> remainder(Decimal left, Decimal right, const Type& type, bool positive) {
  return aligned(left, right, type, [positive]<class Number>(const Number& dividend, const Number& divisor) -> Number {
    const Number rest = dividend % divisor;
    return positive && rest < 0 ? (rest + divisor) % divisor : rest;
  });
}

Decimal to_decimal(double value) {
  const auto [digits, exponent] = shortest_digits(value);
  return {value < 0 ? -Int128{digits} : Int128{digits}, -exponent};
}

double to_double(Decimal value) { return to_floating<double>(value, 18, parse_double); }
float to_float(Decimal value) { return to_floating<float>(value, 10, parse_float); }

std::int64_t DecimalText::precision() const {
  const std::size_t count = whole.empty() ? without_leading_zeros(fraction).size() : whole.size() + fraction.size();
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(count));
}

std::optional<Int128> DecimalText::digits(int precision, int scale) const {
  const std::string_view tail = whole.empty() ? without_leading_zeros(fraction) : fraction;
  const auto written = static_cast<std::int64_t>(whole.size() + tail.size());
  const std::int64_t kept = written + scale - this->scale();
  if (written == 0 || kept < 0) return 0;
  if (kept > precision) return std::nullopt;
  const auto digit = [&](std::size_t at) {
    if (at < whole.size()) return whole[at] - '0';
    return at - whole.size() < tail.size() ? tail[at - whole.size()] - '0' : 0;
  };
  Int128 value = 0;
  for (std::int64_t at = 0; at < kept; ++at) value = value * 10 + digit(at);
  if (digit(kept) >= 5) ++value;
  if (!fits_precision(value, precision)) return std::nullopt;
  return negative ? -value : value;
}

[[gnu::flatten]] std::optional<DecimalText> parse_decimal(std::string_view text) {
  Scanner scanner(text);
  DecimalText number{.negative = scanner.take_minus(), .whole = scanner.take_digits()};
  if (scanner.skip('.')) number.fraction = scanner.take_digits();
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  number.whole = without_leading_zeros(number.whole);
  if (scanner.done()) return number;
  if (!scanner.skip_word("e")) return std::nullopt;
  const bool negative = scanner.take_minus();
  auto exponent = parse_integer(scanner.take_digits());
  if (!exponent || !scanner.done() || *exponent > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  number.exponent = negative ? -*exponent : *exponent;
  return number;
}

void append_decimal(std::string& out, Decimal value, bool scientific) {
  Text text{};
  const std::string_view digits(text.data(), write_digits(text.data(), magnitude_of(value.digits)));
  const int whole = static_cast<int>(digits.size()) - value.scale;
  if (value.digits < 0) out += '-';
  if (scientific && whole < -5) {
    out.append(1, digits.front()).append(digits.size() > 1 ? "." : "").append(digits.substr(1)).append("E");
    append_number(out, std::int64_t{whole} - 1);
  } else if (value.scale <= 0) {
    out.append(digits).append(value.digits == 0 ? 0 : -value.scale, '0');
  } else if (whole <= 0) {
    out.append("0.").append(-whole, '0').append(digits);
  } else {
    out.append(digits.substr(0, whole)).append(1, '.').append(digits.substr(whole));
  }
}

}  // namespace iskra::inline types
