#include "io/csv_records.h"

#include <iskra/error.h>

#include <algorithm>
#include <functional>
#include <string>

#include "formats/append.h"
#include "types/number_text.h"

namespace iskra::inline io {

CsvRecords::CsvRecords(TextInput& input, const FormatOptions& options)
    : input_(input),
      splitter_(options,
                options.flag("multiLine", false) ? CsvSplitter::Breaks::outside_quotes : CsvSplitter::Breaks::anywhere),
      comment_(options.character("comment", '\0')),
      keeps_empty_rows_(options.flag("keepEmptyRows", true)),
      lines_to_skip_(parse_bare_integer(options.text("skipRows", "0")).value_or(-1)) {
  if (lines_to_skip_ < 0) throw Error("INVALID_OPTIONS.VALUE", "The option `skipRows` is a number of lines.");
  const std::string_view from_break =
      input.window().substr(std::min(input.window().find_first_of("\r\n"), input.window().size()));
  const bool has_returns = from_break.starts_with('\r') && !options.record_separator();
  line_break_ = !has_returns ? "\n" : from_break.starts_with("\r\n") ? "\r\n" : "\r";
}

bool CsvRecords::next(Arena& arena) {
  for (std::string_view window; !(window = input_.window()).empty();) {
    const bool is_skipped = lines_to_skip_ > 0 || (comment_ != '\0' && window.front() == comment_);
    const CsvSplitter::Record record =
        is_skipped ? CsvSplitter::Record{std::min(window.find_first_of(splitter_.record_ends()), window.size())}
                   : splitter_.split(window, arena, fields);
    if (record.size + 1 >= window.size() && !input_.is_last()) return false;
    text = window.substr(0, record.size);
    stray_quote = record.stray_quote;
    input_.consume(std::min(record.size + (window.substr(record.size).starts_with("\r\n") ? 2 : 1), window.size()));
    if (lines_to_skip_ > 0) --lines_to_skip_;
    if (is_skipped || (fields.size() == 1 && !keeps_empty_lines && trim_blanks(text).empty())) continue;
    if (keeps_empty_lines && text == lone_null) fields = {CsvField()};
    const auto is_empty = [](const CsvField& field) { return field.text.empty() && !field.is_quoted; };
    if (keeps_empty_rows_ || fields.size() == 1 || !std::ranges::all_of(fields, is_empty)) return true;
    ++empty_rows;
  }
  return false;
}

bool CsvRecords::next_in_file(Arena& arena) {
  while (!next(arena)) {
    if (!input_.extend()) return false;
  }
  return true;
}

bool CsvRecords::first(Arena& arena) {
  while (next_in_file(arena)) {
    if (std::ranges::any_of(fields, [](const CsvField& field) { return !field.text.empty(); })) return true;
  }
  return false;
}

void CsvRecords::drop_empty_fields(std::size_t width) {
  while (fields.size() > width && trim_blanks(fields.back().text).empty()) fields.pop_back();
}

void CsvRecords::normalise_breaks(Arena& arena) {
  if (line_break_ == "\n") return;
  for (CsvField& field : fields) {
    if (!field.is_quoted || !field.text.contains(line_break_)) continue;
    std::string lines;
    for (std::string_view rest = field.text; !rest.empty();) {
      const bool breaks = rest.starts_with(line_break_);
      lines += breaks ? '\n' : rest.front();
      rest.remove_prefix(breaks ? line_break_.size() : 1);
    }
    field.text = arena.keep(lines);
  }
}

const char* CsvRecords::place_of(std::size_t field) const {
  const char* end = text.data() + text.size();
  if (field >= fields.size()) return end;
  const char* start = fields[field].text.data();
  const bool is_in_place = std::less_equal()(text.data(), start) && std::less_equal()(start, end);
  if (is_in_place) return start - (fields[field].is_quoted ? 1 : 0);
  return field == 0 ? text.data() : place_of(field - 1);
}

}  // namespace iskra::inline io
