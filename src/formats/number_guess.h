// The inference of a type for numbers that are written as text.
#pragma once

#include <iskra/type.h>

#include <cstdint>
#include <string_view>

namespace iskra::inline formats {

/// The narrowest type for the numbers so far. An `add_` function returns false for a text that is not a number.
class NumberGuess {
 public:
  void add_integer(std::string_view digits);
  /// Any BIGINT, for which Spark allows 20 digits.
  void add_long() { widen(Kind::int64, 20, 0); }
  void add_double() { kind_ = Kind::float64; }
  /// A DECIMAL where one holds the number.
  bool add_decimal(std::string_view text);
  /// A DOUBLE as long as that keeps every digit, or else a DECIMAL, or else a STRING.
  bool add_exactly(std::string_view text);

  [[nodiscard]] Type type() const;

 private:
  bool add_plain(std::string_view text);
  void widen(Kind kind, std::int64_t whole, std::int64_t scale);

  Kind kind_ = Kind::int32;
  /// The most digits before and after the point.
  std::int64_t whole_ = 0;
  std::int64_t scale_ = 0;
  /// Whether a DOUBLE would print some number otherwise, and whether by more than a double's own last digit.
  bool double_rounds_ = false;
  bool double_loses_ = false;
  bool has_infinite_ = false;
};

}  // namespace iskra::inline formats
