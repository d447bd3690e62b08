#pragma once

#include <cstdint>
#include <string>

#include "types/decimal.h"
#include "vector/vector.h"

namespace iskra::inline functions {

/// A finite number as decimal digits, for the functions that format one.
class Digits {
 public:
  explicit Digits(Decimal value);
  /// The digits that Java prints.
  explicit Digits(double value);

  /// Both keep `places` digits after the point. A double's tie is settled by its exact value in the second only.
  void round_half_up(std::int64_t places);
  void round_half_even(std::int64_t places);
  /// Multiplies by a power of ten.
  void shift(std::int64_t exponent) { point_ += digits_.empty() ? 0 : exponent; }

  [[nodiscard]] bool is_negative() const { return negative_; }
  [[nodiscard]] bool is_zero() const { return digits_.empty(); }
  /// The exponent in scientific notation; 0 for zero.
  [[nodiscard]] std::int64_t exponent() const { return is_zero() ? 0 : point_ - 1; }
  /// The digits before and after the point, without leading and trailing zeros.
  [[nodiscard]] std::string whole() const;
  [[nodiscard]] std::string fraction() const;

 private:
  void cut(std::int64_t kept, bool rounds_up);

  std::string digits_;      // neither the first nor the last is 0
  std::int64_t point_ = 0;  // the digits before the point
  bool negative_;
  double source_ = 0;
};

/// A comma before each `group` digits from the right; none where `group` is 0.
std::string with_commas(std::string_view digits, std::size_t group);

/// An integer of any width.
std::int64_t integer_in(Cell value);

}  // namespace iskra::inline functions
