// The type that holds some JSON values.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/json/cursor.h"
#include "formats/number_guess.h"
#include "formats/time_formats.h"

namespace iskra::inline formats {

class JsonInference {
 public:
  /// Spark sorts fields by name, and takes every fraction for a DOUBLE. `lossless` keeps their order and digits.
  JsonInference(const FormatOptions& options, const Settings& settings, bool lossless);

  /// Widens the type for the cursor's next value.
  void add(JsonCursor& json) { add(root_, json, 0); }

  /// As in Spark, an empty object is left out, and a value that is only ever null is a STRING.
  [[nodiscard]] Type type() const;

 private:
  struct Guess {
    std::string name;
    /// `float64` stands for any number.
    Kind kind = Kind::null;
    NumberGuess number;
    std::vector<Guess> children;
    std::map<std::string, std::size_t, std::less<>> positions;
  };

  void add(Guess& guess, JsonCursor& json, int depth);
  void add_contents(Guess& guess, JsonCursor& json, JsonToken opened, int depth);
  Kind add_scalar(NumberGuess& number, JsonToken token);
  std::size_t position_of(Guess& object, std::string_view name, std::size_t likely);
  [[nodiscard]] std::optional<Type> type_of(const Guess& guess) const;

  TimeReader times_;
  bool lossless_;
  bool primitives_as_text_;
  bool prefers_decimal_;
  bool infers_timestamps_;
  bool drops_nulls_;
  Guess root_;
  std::size_t fields_ = 0;
  std::string scratch_;
};

}  // namespace iskra::inline formats
