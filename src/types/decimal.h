// DECIMAL values: up to 38 digits in an Int128, with the scale kept apart.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/scalars.h"

namespace iskra::inline types {

inline constexpr int max_decimal_precision = 38;

inline constexpr auto powers_of_ten = [] {
  std::array<Int128, max_decimal_precision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

enum class Rounding : std::uint8_t { half_up, half_even, toward_zero, floor, ceiling };

inline bool fits_precision(Int128 digits, int precision) {
  // Digits below the range wrap to a huge unsigned number, so one comparison tests both ends.
  const auto most = static_cast<UInt128>(powers_of_ten[precision] - 1);
  return static_cast<UInt128>(digits) + most <= 2 * most;
}

/// 1 for zero.
int digit_count(Int128 digits);

/// Rounds a quotient that was cut off, for any kind of integer. No branch depends on the values.
template <class Number>
[[gnu::always_inline]] inline Number round_quotient(const Number& quotient, const Number& dividend,
                                                    const Number& divisor, Rounding rounding) {
  auto magnitude = [](const Number& value) { return value < 0 ? Number(-value) : value; };
  const Number rest = magnitude(dividend - quotient * divisor);
  const Number lacking = magnitude(divisor) - rest;
  const bool negative = (dividend < 0) != (divisor < 0);
  bool away = false;
  if (rounding == Rounding::half_up) {
    away = rest >= lacking;
  } else if (rounding == Rounding::half_even) {
    away = rest + (quotient % 2 != 0 ? 1 : 0) > lacking;
  } else if (rounding != Rounding::toward_zero) {
    away = (rest != 0) & (negative == (rounding == Rounding::floor));
  }
  return quotient + static_cast<int>(away) * (1 - 2 * static_cast<int>(negative));
}

/// The divisor is not 0.
template <class Number>
[[gnu::always_inline]] inline Number rounded_quotient(const Number& dividend, const Number& divisor,
                                                      Rounding rounding) {
  return round_quotient<Number>(dividend / divisor, dividend, divisor, rounding);
}

Int128 divide_rounded(Int128 dividend, Int128 divisor, Rounding rounding = Rounding::half_up);

/// The number `digits` / 10^`scale`. The scale may be negative or large.
struct Decimal {
  Int128 digits;
  int scale;
};

/// The digits at another scale; nothing where they are more than `precision`.
[[gnu::always_inline]] inline std::optional<Int128> rescale(Decimal value, int precision, int scale,
                                                            Rounding rounding = Rounding::half_up) {
  const int added = scale - value.scale;
  if (added >= 0) {
    if (value.digits == 0) return 0;
    if (added > precision || !fits_precision(value.digits, precision - added)) return std::nullopt;
    return value.digits * powers_of_ten[added];
  }
  // Where more digits are dropped than there can be, only the sign counts.
  const Int128 digits = -added > max_decimal_precision
                            ? divide_rounded((value.digits > 0) - (value.digits < 0), 10, rounding)
                            : divide_rounded(value.digits, powers_of_ten[-added], rounding);
  if (!fits_precision(digits, precision)) return std::nullopt;
  return digits;
}
[[gnu::always_inline]] inline std::optional<Int128> rescale(Decimal value, const Type& type) {
  return rescale(value, type.precision(), type.scale());
}

// Arithmetic that is exact until it rounds half up to `type`. Nothing on overflow. A divisor is not 0.
std::optional<Int128> add(Decimal left, Decimal right, const Type& type);
std::optional<Int128> multiply(Decimal left, Decimal right, const Type& type);
std::optional<Int128> divide(Decimal left, Decimal right, const Type& type, Rounding rounding = Rounding::half_up);
/// It has the sign of `left`, or is not negative if `positive` is set and `right` is positive.
std::optional<Int128> remainder(Decimal left, Decimal right, const Type& type, bool positive = false);

/// The digits that Java prints for a finite double, on which Spark rounds and converts.
Decimal to_decimal(double value);
/// Those digits rounded to a multiple of 1 / `factor`, and times `factor`, which is a power of ten. The result must be
/// below `short_limit`: a halfway point then has at most 15 digits, so just the double nearest to it prints as it.
inline constexpr double short_limit = 1e14;
inline double round_short(double value, double factor, bool to_even) {
  const double magnitude = std::abs(value);
  const double below = std::floor(magnitude * factor);
  const double halfway = (below + 0.5) / factor;
  // With a bool among them, a loop over these steps would not vectorise.
  const double step_at_half = std::max(below - std::floor(below * 0.5) * 2, to_even ? 0.0 : 1.0);
  return std::copysign(below + (magnitude > halfway ? 1.0 : 0.0) + (magnitude == halfway ? step_at_half : 0.0), value);
}

/// The nearest double or float.
double to_double(Decimal value);
float to_float(Decimal value);

/// A number's text taken apart: its value is `whole`.`fraction` times 10^`exponent`.
struct DecimalText {
  bool negative = false;
  std::string_view whole;  // without leading zeros
  std::string_view fraction;
  std::int64_t exponent = 0;

  /// Java's precision and scale of the number as it is written.
  [[nodiscard]] std::int64_t precision() const;
  [[nodiscard]] std::int64_t scale() const { return static_cast<std::int64_t>(fraction.size()) - exponent; }
  /// The digits, rounded half up to a scale; nothing where they are more than `precision`.
  [[nodiscard]] std::optional<Int128> digits(int precision, int scale) const;
};

/// Reads `-12.5e3` as Java's BigDecimal does. White space is not skipped.
std::optional<DecimalText> parse_decimal(std::string_view text);

/// With `scientific`, a value below 1E-6 has an exponent, as in Java's `toString`.
void append_decimal(std::string& out, Decimal value, bool scientific = false);

}  // namespace iskra::inline types
