// CSV text into fields.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/values.h"

namespace iskra::inline formats {

/// The option `sep` or `delimiter`, in which `\t` stands for a tab.
std::optional<std::string> find_separator(const FormatOptions& options);

class CsvSplitter {
 public:
  enum class Breaks : std::uint8_t {
    none,            // a line break is an ordinary character
    anywhere,        // it ends the record
    outside_quotes,  // it does so unless it is quoted
  };

  struct Record {
    /// The record's bytes, without its line break.
    std::size_t size = 0;
    /// The opening quote of the first field that is not closed, or that goes on after its closing quote.
    const char* stray_quote = nullptr;
  };

  CsvSplitter(const FormatOptions& options, Breaks breaks);

  /// Splits the record at the start of a text. The fields lie in the text, or in the arena where they have escapes.
  Record split(std::string_view text, Arena& arena, std::vector<CsvField>& fields) const;

  /// The bytes that end a record: those of a line break, or the option `lineSep`.
  [[nodiscard]] std::string_view record_ends() const { return {ends_.data(), ends_.size()}; }

 private:
  class Pass;

  std::string separator_;
  char quote_;
  char escape_;
  bool trims_left_;
  bool trims_right_;
  Breaks breaks_;
  std::array<char, 2> ends_ = {'\n', '\r'};
  /// Spark's limits, where an option states them.
  std::optional<std::int64_t> most_columns_;
  std::optional<std::int64_t> most_characters_;
};

}  // namespace iskra::inline formats
