#pragma once

#include <string_view>
#include <vector>

#include "formats/csv/splitter.h"
#include "io/text_input.h"

namespace iskra::inline io {

/// A NULL that is alone on its line and must differ from the empty string. Most readers skip a blank line.
inline constexpr std::string_view lone_null = "\"\" ";

/// The records of a CSV file. Blank lines, comments and the lines of the option skipRows are left out.
class CsvRecords {
 public:
  CsvRecords(TextInput& input, const FormatOptions& options);

  /// Takes the next record. Returns false where the window holds no whole one.
  bool next(Arena& arena);
  /// The same, but moves the window on as needed.
  bool next_in_file(Arena& arena);
  /// Goes to the first record that has any text, such as the header.
  bool first(Arena& arena);

  /// Drops the empty fields past `width`, which a separator at the end of each line leaves.
  void drop_empty_fields(std::size_t width);
  /// Turns the file's kind of line break into a line feed inside the fields, as Spark does.
  void normalise_breaks(Arena& arena);
  /// Where a field starts, as near as that is known.
  [[nodiscard]] const char* place_of(std::size_t field) const;

  std::vector<CsvField> fields;
  std::string_view text;
  const char* stray_quote = nullptr;
  /// Whether an empty line is a record, as it is in a file of one column.
  bool keeps_empty_lines = false;
  /// The records of nothing but separators that have been left out, where the option keepEmptyRows is false.
  std::int64_t empty_rows = 0;

 private:
  TextInput& input_;
  std::string_view line_break_;  // the file's first
  CsvSplitter splitter_;
  char comment_;
  bool keeps_empty_rows_;
  std::int64_t lines_to_skip_;
};

}  // namespace iskra::inline io
