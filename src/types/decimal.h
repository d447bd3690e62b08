// DECIMAL values: up to 38 digits in an Int128, with the scale kept apart.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/scalars.h"

namespace iskra {

inline constexpr int max_decimal_precision = 38;

inline constexpr auto powers_of_ten = [] {
  std::array<Int128, max_decimal_precision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

enum class Rounding : std::uint8_t { half_up, half_even, toward_zero, floor, ceiling };

inline bool fits_precision(Int128 digits, int precision) {
  return digits < powers_of_ten[precision] && digits > -powers_of_ten[precision];
}

/// 1 for zero.
int digit_count(Int128 digits);

/// A rounded quotient. The divisor is not 0.
Int128 divide_rounded(Int128 dividend, Int128 divisor, Rounding rounding = Rounding::half_up);

/// The number `digits` / 10^`scale`. The scale may be negative or large.
struct Decimal {
  Int128 digits;
  int scale;
};

/// The digits at another scale; nothing where they are more than `precision`.
std::optional<Int128> rescale(Decimal value, int precision, int scale, Rounding rounding = Rounding::half_up);
inline std::optional<Int128> rescale(Decimal value, const Type& type) {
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

}  // namespace iskra
