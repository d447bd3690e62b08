// A line of CSV to and from a struct.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/names.h"
#include "base/scratch_text.h"
#include "expr/scalar.h"
#include "formats/csv/formula.h"
#include "formats/csv/reader.h"
#include "formats/csv/splitter.h"
#include "functions/formats/arguments.h"
#include "functions/string/text.h"
#include "types/decimal.h"
#include "vector/value_text.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_from_csv(Binding& binding) {
  const FormatOptions options = take_options(binding, 2, check_csv_options);
  const Type type = take_schema(binding, 1);
  if (!type.is(Kind::structure)) {
    binding.refuse("INVALID_SCHEMA.NON_STRUCT_TYPE",
                   "The schema of `from_csv` lists fields, such as 'a INT, b STRING'.");
  }
  expect_text(binding, 0);
  std::vector<Index> positions(type.fields().size());
  std::ranges::iota(positions, 0);
  const auto reader = std::make_shared<const CsvReader>(Schema(type.fields().begin(), type.fields().end()), positions,
                                                        options, CsvValues(options, binding.settings()));
  const auto splitter = std::make_shared<const CsvSplitter>(options, CsvSplitter::Breaks::none);
  const char comment = options.character("comment", '\0');
  const auto body = [=, is_strict = fails_fast(binding, options)](Call& call, Builder& out, std::string_view text) {
    thread_local std::vector<CsvField> fields;
    text = valid_text(call.arena(), text);
    splitter->split(text, call.arena(), fields);
    if (text.empty() || text.front() == comment) fields.clear();
    const auto fault = reader->read(out, fields, text);
    if (!fault || !is_strict) return;
    call.fail_always("MALFORMED_RECORD_IN_PARSING", "The CSV {} is malformed: {}.", excerpt(text), fault->message);
  };
  return apply(binding, scalar(body), type);
}

/// Writes a line as Spark does, which by default escapes with a backslash and drops the blanks around a field.
class LineWriter {
 public:
  LineWriter(const FormatOptions& options, const Settings& settings)
      : times_(options, settings, false),
        separator_(find_separator(options).value_or(",")),
        null_text_(options.text("nullValue", "")),
        empty_text_(options.text("emptyValue", "\"\"")),
        quote_(options.character("quote", '"')),
        escape_(options.character("escape", '\\')),
        comment_(options.character("comment", '#')),
        quotes_all_(options.flag("quoteAll", false)),
        quotes_quotes_(options.flag("escapeQuotes", true)),
        escapes_formulas_(options.flag("escapeFormulas", false)),
        trims_left_(options.flag("ignoreLeadingWhiteSpace", true)),
        trims_right_(options.flag("ignoreTrailingWhiteSpace", true)) {
    options.allow_only("charToEscapeQuoteEscaping", {{&escape_, 1}});
  }

  void append(std::string& out, Cell record, const Type& type) const {
    std::string text;
    for (std::size_t i = 0; i < type.fields().size(); ++i) {
      check_growth(out);
      if (i > 0) out += separator_;
      text.clear();
      if (!record.field(i).is_null()) append_value(text, record.field(i), type.fields()[i].type);
      if (escapes_formulas_ && type.fields()[i].type.is(Kind::string) && looks_like_formula(trimmed(text))) {
        text.insert(0, 1, '\'');
      }
      const std::string_view kept = trimmed(text);
      if (record.field(i).is_null()) {
        append_field(out, null_text_, i == 0);
      } else if (kept.empty() && empty_text_ == "\"\"") {
        out += empty_text_;
      } else {
        append_field(out, kept.empty() ? empty_text_ : kept, i == 0);
      }
    }
  }

 private:
  void append_value(std::string& out, Cell value, const Type& type) const {
    if (type.is_datetime()) return times_.append(out, value, type.kind());
    if (type.is(Kind::decimal)) return append_decimal(out, {value.as<Int128>(), type.scale()}, true);
    if (!type.is_nested()) return append_text(out, value, type, TextStyle::cast, times_.zone());
    out += type.is(Kind::array) ? '[' : '{';
    const bool is_record = type.is(Kind::structure);
    InterruptPoller poller;
    for (Index i = 0; i < (is_record ? std::ssize(type.fields()) : value.length()); ++i, poller.step()) {
      check_growth(out);
      if (i > 0) out += ',';
      if (type.is(Kind::map)) {
        append_part(out, value.element(i).field(0), type.key(), i > 0);
        append_part(out += " ->", value.element(i).field(1), type.value(), true);
      } else {
        append_part(out, is_record ? value.field(i) : value.element(i), type.fields()[is_record ? i : 0].type, i > 0);
      }
    }
    out += type.is(Kind::array) ? ']' : '}';
  }

  void append_part(std::string& out, Cell value, const Type& type, bool is_spaced) const {
    if (value.is_null() ? !null_text_.empty() : is_spaced) out += ' ';
    if (value.is_null()) out += null_text_;
    if (!value.is_null()) append_value(out, value, type);
  }

  [[nodiscard]] std::string_view trimmed(std::string_view text) const {
    while (trims_left_ && !text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
    while (trims_right_ && !text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
    return text;
  }

  void append_field(std::string& out, std::string_view text, bool is_first) const {
    const auto forces_quotes = [this](char c) { return c == '\n' || c == '\r' || (c == quote_ && quotes_quotes_); };
    if (!quotes_all_ && std::ranges::none_of(text, forces_quotes) && !text.contains(separator_) &&
        !text.starts_with(quote_) && !(is_first && text.starts_with(comment_))) {
      out += text;
      return;
    }
    out += quote_;
    for (const char c : text) {
      if (c == quote_ || c == escape_) out += escape_;
      out += c;
    }
    out += quote_;
  }

  TimeWriter times_;
  std::string separator_;
  std::string null_text_;
  std::string empty_text_;
  char quote_;
  char escape_;
  char comment_;
  bool quotes_all_;
  bool quotes_quotes_;
  bool escapes_formulas_;
  bool trims_left_;
  bool trims_right_;
};

NodePtr bind_to_csv(Binding& binding) {
  if (binding.type(0).contains(Kind::variant)) {
    binding.refuse("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "`to_csv` takes no VARIANT. Cast it to STRING first.");
  }
  const auto writer =
      std::make_shared<const LineWriter>(take_options(binding, 1, check_csv_options), binding.settings());
  if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::structure);
  return apply_writer(binding, scalar([writer](Call& call, Cell record) {
                        const ScratchText line;
                        writer->append(*line, record, call.type(0));
                        return (*line).empty() ? std::nullopt
                                               : std::optional(valid_text(call.arena(), call.arena().keep(*line)));
                      }));
}

NodePtr bind_schema_of_csv(Binding& binding) {
  const FormatOptions options = take_options(binding, 1, check_csv_options);
  const std::string sample = take_sample(binding);
  const CsvValues values(options, binding.settings());
  Arena arena;
  std::vector<CsvField> fields;
  CsvSplitter(options, CsvSplitter::Breaks::none).split(sample, arena, fields);
  Schema columns;
  for (const CsvField& field : fields) {
    CsvGuess guess;
    values.widen(guess, field);
    columns.push_back({fmt::format("_c{}", columns.size()), guess.type()});
  }
  return make_literal<std::string_view>(Type::structure(std::move(columns)).to_sql());
}

}  // namespace

void define_csv_conversions(FunctionRegistry& registry) {
  registry.define("from_csv", "Reads a line of CSV as a struct. A field that is missing or does not fit is NULL.")
      .parameters("csv, schema, options?")
      .example("from_csv('7;tea;x', 'id INT, item STRING, price DOUBLE', map('sep', ';'))", "{7, tea, NULL}")
      .bind(bind_from_csv);

  registry.define("to_csv", "A struct as a line of CSV.")
      .parameters("struct, options?")
      .example("to_csv(struct(7, 'tea, green', DATE'2024-05-03'))", R"(7,"tea, green",2024-05-03)")
      .bind(bind_to_csv);

  registry.define("schema_of_csv", "The type of a constant line of CSV, in the form that from_csv takes.")
      .parameters("csv, options?")
      .example("schema_of_csv('tea,2.5')", "STRUCT<_c0: STRING, _c1: DOUBLE>")
      .bind(bind_schema_of_csv);
}

}  // namespace iskra::inline functions
