#include "io/print.h"

#include <algorithm>
#include <utility>

#include "formats/csv/formula.h"
#include "formats/json/writer.h"
#include "io/csv_records.h"
#include "vector/value_text.h"

namespace iskra::inline io {
namespace {

/// Prints a line for each row, which `append(text, batch, row)` makes.
template <class Append>
void print_lines(BatchStream& rows, const TextSink& sink, Append append) {
  constexpr std::size_t piece_size = 1 << 16;
  std::string text;
  while (const auto batch = rows.next()) {
    for (Index row = 0; row < batch->rows; ++row) {
      append(text, *batch, row);
      text += '\n';
      if (text.size() < piece_size && row + 1 < batch->rows) continue;
      sink(text);
      text.clear();
    }
  }
}

/// A reader drops blanks around a bare field, and takes an empty one for NULL.
void append_field(std::string& out, std::string_view text, char separator) {
  bool is_bare = !text.empty() && text.front() != ' ' && text.back() != ' ';
  for (const char c : text) is_bare &= (c != separator) & (c != '"') & (static_cast<unsigned char>(c) >= ' ');
  if (is_bare) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"') out += c;
    out += c;
  }
  out += '"';
}

/// A reader looks for the separator in the header, and in the rows where there is only one column.
void append_telling_field(std::string& out, std::string_view text, char separator) {
  const std::size_t doubtful = text.find_first_of(",;|");
  append_field(out, text, doubtful == std::string_view::npos ? separator : text[doubtful]);
}

void print_json_lines(BatchStream& rows, const Settings& settings, const TextSink& sink) {
  const JsonWriter writer({{"ignoreNullFields", "false"}}, settings, true);
  const Type type = Type::structure(rows.schema());
  print_lines(rows, sink, [&](std::string& out, const Batch& batch, Index row) {
    const Vector record = record_vector(batch.columns.data(), batch.columns.size(), batch.rows);
    writer.append(out, {&record, row}, type);
  });
}

}  // namespace

void print_separated(BatchStream& rows, CsvStyle style, const Settings& settings, const TextSink& sink) {
  const Schema& schema = rows.schema();
  const char separator = style.separator;
  std::string escaped;
  const auto as_text = [&](std::string_view field) -> std::string_view {
    if (!style.escapes_formulas || !looks_like_formula(field)) return field;
    return escaped.assign(1, '\'').append(field);
  };
  std::string text;
  for (const Field& column : schema) {
    append_telling_field(text, as_text(column.name), separator);
    text += &column == &schema.back() ? '\n' : separator;
  }
  sink(text);

  // A row of only separators is taken for a blank one, so a NULL that cannot be the empty string is quoted there.
  const auto quotable = std::ranges::find_if(schema, [](const Field& column) {
    return column.type.is_numeric() || column.type.is_datetime() || column.type.is(Kind::boolean);
  });
  const JsonWriter json({{"ignoreNullFields", "false"}}, settings, true);
  const TimeWriter times({}, settings, true);
  print_lines(rows, sink, [&](std::string& out, const Batch& batch, Index row) {
    for (std::size_t i = 0; i < schema.size(); ++i) {
      const Type& type = schema[i].type;
      const Cell value{&batch.columns[i], row};
      if (i > 0) out += separator;
      if (value.is_null()) {
        const auto is_null = [row](const Vector& column) { return column.is_null(row); };
        if (std::cmp_equal(i, quotable - schema.begin()) && std::ranges::all_of(batch.columns, is_null)) out += R"("")";
        if (schema.size() == 1 && quotable == schema.end()) out += lone_null;
        continue;
      }
      if (type.is(Kind::binary)) {
        json.append(out, value, type);
      } else if (type.is_nested() || type.is(Kind::variant)) {
        text.clear();
        json.append(text, value, type);
        append_field(out, text, separator);
      } else if (type.is(Kind::string)) {
        (schema.size() > 1 ? append_field : append_telling_field)(out, as_text(value.as<std::string_view>()),
                                                                  separator);
      } else if (type.is_datetime()) {
        times.append(out, value, type.kind());
      } else {
        append_text(out, value, type, TextStyle::show, times.zone());
      }
    }
  });
}

void append_golden_row(std::string& out, const Batch& batch, Index row, const Schema& schema, const TimeZone& zone) {
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (i > 0) out += '\t';
    append_text(out, {&batch.columns[i], row}, schema[i].type, TextStyle::golden, zone);
  }
}

void print_rows(BatchStream& rows, PrintFormat format, const Settings& settings, const TextSink& sink,
                const TableStyle& style, CsvStyle csv) {
  switch (format) {
    case PrintFormat::table:
      return print_table(rows, *settings.zone, sink, style);
    case PrintFormat::tsv:
      return print_lines(rows, sink, [&](std::string& out, const Batch& batch, Index row) {
        append_golden_row(out, batch, row, rows.schema(), *settings.zone);
      });
    case PrintFormat::csv:
      return print_separated(rows, csv, settings, sink);
    case PrintFormat::jsonl:
      return print_json_lines(rows, settings, sink);
    case PrintFormat::none:
      while (rows.next()) continue;
  }
}

}  // namespace iskra::inline io
