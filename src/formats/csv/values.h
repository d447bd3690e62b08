// CSV fields as values, and the inference of their types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/number_guess.h"
#include "formats/time_formats.h"
#include "vector/builder.h"

namespace iskra::inline formats {

struct CsvField {
  std::string_view text;
  bool is_quoted = false;
};

/// The narrowest type for the values of a column so far.
struct CsvGuess {
  [[nodiscard]] Type type() const;

  /// `float64` stands for any number.
  Kind kind = Kind::null;
  NumberGuess number;
  /// The values that are not texts, and the texts that no decimal mark makes a number, with the first of those.
  std::int64_t typed = 0;
  std::int64_t words = 0;
  std::string first_word;
  /// A number with a comma, of which it is not known whether it marks decimals or thousands.
  std::string with_comma;
  bool comma_marks_decimals = false;
};

class CsvValues {
 public:
  enum class Rules : std::uint8_t {
    spark,
    lossless,  // `007` is text, digits are kept, and "" is not NULL. The option decimalMark applies
  };

  CsvValues(const FormatOptions& options, const Settings& settings, Rules rules = Rules::spark);

  /// Appends the value, which shares the field's text. Where the field is not of the type, it appends nothing.
  bool append(Builder& out, CsvField field, const Type& type) const;

  void widen(CsvGuess& guess, CsvField field) const;

  [[nodiscard]] bool is_null(CsvField field) const {
    return field.text.empty() && (!field.is_quoted || rules_ == Rules::lossless) ? !field.is_quoted
                                                                                 : field.text == null_text_;
  }

 private:
  /// The VARIANT of the first type that reads the text.
  std::string_view to_variant(Arena& arena, std::string_view text) const;
  bool append_number(Builder& out, std::string_view text, const Type& type) const;
  template <class Float>
  [[nodiscard]] std::optional<Float> read_float(std::string_view text) const;
  bool add_number(NumberGuess& guess, std::string_view text) const;
  [[nodiscard]] Kind other_kind(std::string_view text) const;

  Rules rules_;
  TimeReader times_;
  std::string null_text_;
  std::string empty_text_;
  std::string nan_text_;
  std::string infinity_text_;
  std::string negative_infinity_text_;
  char decimal_mark_;
  bool prefers_date_;
};

}  // namespace iskra::inline formats
