// The formats of `to_number` and `to_char`, such as `S$9,999.00`.
#pragma once

#include <iskra/type.h>

#include <optional>
#include <string>
#include <string_view>

#include "types/decimal.h"

namespace iskra::inline functions {

class NumberPicture {
 public:
  /// Throws `INVALID_FORMAT`.
  explicit NumberPicture(std::string_view format);

  /// The DECIMAL that holds every number that fits the picture.
  [[nodiscard]] Type type() const { return Type::decimal(whole_digits_ + fraction_digits_, fraction_digits_); }

  /// The digits at the type's scale, or nothing where the text does not fit the picture.
  [[nodiscard]] std::optional<Int128> read(std::string_view text) const;
  /// A number with too many digits has `#` for each.
  [[nodiscard]] std::string write(Decimal value) const;

 private:
  [[nodiscard]] bool fits_groups(std::string_view digits) const;

  // A sign is 'S', 'M' for MI, 'P' for PR, or 0 for none.
  char leading_sign_ = 0;
  bool has_dollar_ = false;
  /// '0' for a digit that must be there, '9' for one that may, and ','.
  std::string whole_;
  bool has_point_ = false;
  int whole_digits_ = 0;
  int fraction_digits_ = 0;
  char trailing_sign_ = 0;
};

}  // namespace iskra::inline functions
