// CSV files.
#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/names.h"
#include "formats/corrupt.h"
#include "formats/csv/reader.h"
#include "io/csv_dialect.h"
#include "io/csv_records.h"
#include "io/record_reader.h"
#include "types/number_text.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view stray_quote_fault =
    R"(a quoted field is not closed, or goes on after its closing quote. The option escape=\ reads \" as a quote, )"
    "and quote= turns quoting off";

/// How a table's files are read.
struct CsvRules {
  FormatOptions options;
  Settings settings;
  bool friendly;
  /// The header of the first part that had one when the table was opened, and the names of the columns, once known.
  Names header = {};
  Names columns = {};

  [[nodiscard]] CsvValues values() const {
    return {options, settings, friendly ? CsvValues::Rules::lossless : CsvValues::Rules::spark};
  }

  /// Takes the header from a part, if there is one, and gives its names.
  Names start(CsvRecords& records, const TextInput& input) const {
    Names names;
    Arena arena;
    if (!options.flag("header", false) || !records.first(arena)) return names;
    for (const CsvField& field : records.fields) names.emplace_back(field.text);
    records.keeps_empty_lines = friendly && names.size() == 1;
    if (const std::string fault = header_fault(names); !fault.empty()) {
      input.refuse(records.text.data(), fault +
                                            " The option enforceSchema=true reads the columns by position, and "
                                            "header=false is for files with no header.");
    }
    return names;
  }

  /// Fields are read by position, so a name that has moved would put its values into another column.
  [[nodiscard]] std::string header_fault(const Names& names) const {
    if (options.flag("enforceSchema", false)) return {};
    if (friendly && !header.empty() && names != header) return "The header differs from the table's first one.";
    if (columns.empty()) return {};
    if (options.find("enforceSchema") && !std::ranges::equal(names, columns, same_name)) {
      return "The header does not name the table's columns.";
    }
    std::set<std::string> known;
    for (const std::string& name : columns) known.insert(ascii_lower(name));
    for (std::size_t i = 0; i < std::min(names.size(), columns.size()); ++i) {
      if (same_name(names[i], columns[i]) || !known.contains(ascii_lower(names[i]))) continue;
      return fmt::format("The header has `{}` where the table has `{}`.", names[i], columns[i]);
    }
    return {};
  }
};

class CsvPartReader final : public RecordReader {
 public:
  CsvPartReader(const fs::path& path, const CsvRules& rules, CsvReader reader, QueryContext& context)
      : RecordReader(path, rules.options, reader.type(), context),
        records_(input_, rules.options),
        reader_(std::move(reader)),
        friendly_(rules.friendly) {
    rules.start(records_, input_);
  }

 private:
  bool read_record(Builder& out) override {
    if (!records_.next(out.arena())) return false;
    if (friendly_) records_.drop_empty_fields(reader_.width());
    if (!friendly_) records_.normalise_breaks(out.arena());
    const auto fault = reader_.read(out, records_.fields, records_.text);
    if (friendly_ && records_.stray_quote != nullptr) {
      treat_malformed(out, records_.stray_quote, stray_quote_fault);
    } else if (fault) {
      treat_malformed(out, records_.place_of(fault->field), fault->message);
    }
    return true;
  }

  CsvRecords records_;
  CsvReader reader_;
  bool friendly_;
};

class CsvFormat final : public TextFormat {
 public:
  [[nodiscard]] std::unique_ptr<PartReader> read(const fs::path& part, std::span<const Index> positions,
                                                 QueryContext& context) const override {
    return std::make_unique<CsvPartReader>(part, rules, CsvReader(columns, positions, rules.options, rules.values()),
                                           context);
  }

  CsvRules rules;
};

/// A pass over the files that finds their columns.
class Survey {
 public:
  Survey(const CsvRules& rules, const PartRequest& request)
      : rules_(rules),
        values_(rules.values()),
        context_(request.context),
        infers_(rules.options.flag("inferSchema", false)),
        may_change_escape_(!request.options.find("escape") && rules.options.find("escape") == ""),
        is_strict_(rules.friendly && rules.options.mode() == ParseMode::fail_fast) {
    for (const fs::path& part : request.parts) {
      if (needs_backslash || (!infers_ && !guesses_.empty())) break;
      read(part);
    }
  }

  /// A column of numbers with commas, which are text until the decimal mark is known.
  [[nodiscard]] std::vector<const CsvGuess*> with_commas() const {
    std::vector<const CsvGuess*> found;
    for (const CsvGuess& guess : guesses_) {
      if (guess.words == 0 && !guess.with_comma.empty()) found.push_back(&guess);
    }
    return found;
  }

  /// As in Spark, a column with no name or a repeated one is told by its position.
  [[nodiscard]] Schema columns() const {
    std::map<std::string, int> uses;
    for (const std::string& name : names_) ++uses[ascii_lower(name)];
    Schema columns;
    std::size_t used = 0;
    for (std::size_t i = 0; i < guesses_.size(); ++i) {
      const std::string name = i < names_.size() ? names_[i] : "";
      const bool is_distinct = !name.empty() && uses[ascii_lower(name)] == 1;
      columns.push_back({is_distinct ? name : fmt::format("{}{}", name.empty() ? "_c" : name, i), guesses_[i].type()});
      if (!name.empty() || names_.empty() || guesses_[i].kind != Kind::null || !rules_.friendly || !infers_)
        used = i + 1;
    }
    columns.resize(used);
    return columns;
  }

  [[nodiscard]] Names notes() const {
    Names notes;
    if (empty_rows_ > 0) {
      notes.push_back(
          fmt::format("rows of only separators ({}) are left out. The option keepEmptyRows=true reads them as NULLs.",
                      empty_rows_));
    }
    const Schema named = columns();
    for (std::size_t i = 0; rules_.friendly && i < named.size(); ++i) {
      const CsvGuess& guess = guesses_[i];
      const bool is_code = guess.first_word.find_first_not_of("+0123456789") == std::string::npos;
      if (is_code || (guess.typed < guess.words && guess.with_comma.empty())) continue;
      notes.push_back(fmt::format("`{}` is a STRING because of {}. The options nullValue, skipRows or schema may help.",
                                  named[i].name, excerpt(guess.first_word)));
    }
    return notes;
  }

  /// The file is not RFC 4180, but may be as Spark writes it.
  bool needs_backslash = false;

 private:
  void read(const fs::path& part) {
    TextInput input(part, rules_.options, context_);
    CsvRecords records(input, rules_.options);
    const Names names = rules_.start(records, input);
    if (guesses_.empty()) guesses_.resize((names_ = names).size());
    Arena arena(&context_.tracker());
    do {
      while ((infers_ || guesses_.empty()) && !needs_backslash && records.next(arena)) add(records, input);
      arena.reset();
      report_progress(context_, part, input.share_done());
    } while ((infers_ || guesses_.empty()) && !needs_backslash && input.extend());
    empty_rows_ += records.empty_rows;
  }

  void add(CsvRecords& records, const TextInput& input) {
    if (guesses_.empty()) guesses_.resize(records.fields.size());
    if (rules_.friendly && records.stray_quote != nullptr) {
      needs_backslash = may_change_escape_ && records.text.contains("\\\"");
      if (is_strict_ && !needs_backslash) refuse_record(input, records.stray_quote, stray_quote_fault);
    }
    if (is_strict_ && !needs_backslash) check_width(records, input);
    const std::size_t count = infers_ ? std::min(guesses_.size(), records.fields.size()) : 0;
    for (std::size_t i = 0; i < count; ++i) values_.widen(guesses_[i], records.fields[i]);
  }

  void check_width(CsvRecords& records, const TextInput& input) const {
    records.drop_empty_fields(guesses_.size());
    const std::size_t found = records.fields.size();
    const auto is_unnamed = [](const std::string& name) { return name.empty(); };
    if (found == guesses_.size() ||
        (found < names_.size() && std::all_of(names_.begin() + std::ssize(records.fields), names_.end(), is_unnamed)))
      return;
    refuse_record(input, records.place_of(guesses_.size()),
                  fmt::format("the first line has {} fields, but this one has {}. If that is a title, the option "
                              "skipRows=1 leaves it out",
                              guesses_.size(), found));
  }

  const CsvRules& rules_;
  CsvValues values_;
  QueryContext& context_;
  bool infers_;
  bool may_change_escape_;
  bool is_strict_;
  Names names_;
  std::int64_t empty_rows_ = 0;
  std::vector<CsvGuess> guesses_;
};

Names first_header(CsvRules rules, const PartRequest& request) {
  rules.header.clear();
  if (!rules.options.flag("header", false)) return {};
  for (const fs::path& part : request.parts) {
    TextInput input(part, rules.options, request.context);
    CsvRecords records(input, rules.options);
    if (Names names = rules.start(records, input); !names.empty()) return names;
  }
  return {};
}

/// Surveys the files again wherever that shows that they are written another way, and notes that way in the rules.
void find_columns(CsvFormat& format, const PartRequest& request) {
  CsvRules& rules = format.rules;
  rules.header = first_header(rules, request);
  const Survey survey(rules, request);
  if (survey.needs_backslash) {
    rules.options.set("escape", "\\");
    return find_columns(format, request);
  }
  const auto doubtful = survey.with_commas();
  format.columns = survey.columns();
  format.notes = survey.notes();
  if (doubtful.empty()) return;
  // Between commas, `1,5` may as well be a list.
  if (find_separator(rules.options) != "," && std::ranges::any_of(doubtful, &CsvGuess::comma_marks_decimals)) {
    rules.options.set("decimalMark", ",");
    return find_columns(format, request);
  }
  throw Error("AMBIGUOUS_NUMBER_FORMAT",
              fmt::format("{} has numbers such as {}. Set the option decimalMark=, if their comma marks decimals, or "
                          "decimalMark=. if it does not.",
                          request.parts.front().native(), excerpt(doubtful[0]->with_comma)));
}

}  // namespace

std::unique_ptr<PartFormat> open_csv(const PartRequest& request) {
  check_csv_options(request.options);
  auto format = std::make_unique<CsvFormat>();
  CsvRules& rules = format->rules = {request.options, request.settings, request.friendly};
  if (request.friendly && !request.parts.empty()) {
    const auto largest = std::ranges::max_element(request.parts, {}, [](const fs::path& part) {
      std::error_code ignored;
      return fs::file_size(part, ignored);
    });
    rules.options = with_friendly_dialect(rules.options, *largest, request.context);
    rules.options.set_default("escape", "");
  }
  if (request.columns) {
    format->columns = *request.columns;
    rules.header = first_header(rules, request);
  } else {
    find_columns(*format, request);
  }
  const auto corrupt = find_corrupt_field(format->columns, rules.options);
  for (std::size_t i = 0; i < format->columns.size(); ++i) {
    if (i != corrupt) rules.columns.push_back(format->columns[i].name);
  }
  return format;
}

}  // namespace iskra::inline io
