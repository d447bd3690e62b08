// Rows as text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

enum class PrintFormat : std::uint8_t {
  table,  // as Spark's show(truncate=False)
  tsv,    // the rows of a test file, with no header
  csv,    // RFC 4180 with a header. NULL is an empty field, and the empty string is ""
  jsonl,  // an object a line
  none,   // computes every value and prints nothing
};

/// How a table is fitted to a terminal. By default nothing is cut.
struct TableStyle {
  /// Of more rows than this, only the first and the last are shown, with a count.
  std::size_t max_rows = 0;
  std::size_t max_width = 0;
  bool shows_types = false;
  bool colours = false;
  /// Whether many rows wait in a temporary file, and not in memory, until the columns' widths are known.
  bool spills = false;
};

struct CsvStyle {
  char separator = ',';
  /// Puts a `'` before each text that a spreadsheet would run as a formula.
  bool escapes_formulas = false;
};

/// Takes the text, piece by piece.
using TextSink = std::function<void(std::string_view)>;

/// Every format but `table` holds one batch at a time.
void print_rows(BatchStream& rows, PrintFormat format, const Settings& settings, const TextSink& sink,
                const TableStyle& style = {}, CsvStyle csv = {});
void print_table(BatchStream& rows, const TimeZone& zone, const TextSink& sink, const TableStyle& style = {});
void print_separated(BatchStream& rows, CsvStyle style, const Settings& settings, const TextSink& sink);

/// Appends one row as a test file has it, without a line break.
void append_golden_row(std::string& out, const Batch& batch, Index row, const Schema& schema, const TimeZone& zone);

}  // namespace iskra::inline io
