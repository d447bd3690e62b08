#include "io/csv_dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/csv_records.h"
#include "types/number_text.h"

namespace iskra::inline io {
namespace {

constexpr auto separators = std::to_array<std::string_view>({",", ";", "\t", "|"});

/// A record near the top of the file, as one separator splits it.
struct Sample {
  std::size_t line;
  std::size_t fields;
  std::size_t filled;
  /// A title or a note has one text, at the start of its line.
  bool is_title;
  bool is_spaced;
};

std::vector<Sample> sample(FormatOptions options, std::string_view separator, const std::filesystem::path& file,
                           QueryContext& context) {
  constexpr std::size_t most_records = 12;
  if (!find_separator(options)) options.set("sep", separator);
  TextInput input(file, options, context);
  CsvRecords records(input, options);
  Arena arena(&context.tracker());
  std::vector<Sample> samples;
  for (bool more = records.first(arena); more && samples.size() < most_records; more = records.next(arena)) {
    const std::span fields(records.fields);
    const auto is_filled = [](const CsvField& field) { return !trim_blanks(field.text).empty(); };
    const auto filled = static_cast<std::size_t>(std::ranges::count_if(fields, is_filled));
    if (filled == 0) continue;
    samples.push_back({input.line_of(records.text.data()), records.stray_quote == nullptr ? fields.size() : 1, filled,
                       filled == 1 && is_filled(fields[0]), std::ranges::any_of(fields, [](const CsvField& field) {
                         return !field.is_quoted && trim_blanks(field.text).size() < field.text.size();
                       })});
  }
  return samples;
}

/// The first record with several names, if it has as many fields as the next.
const Sample* find_header(const std::vector<Sample>& samples) {
  const auto found = std::ranges::adjacent_find(samples, [](const Sample& first, const Sample& second) {
    return first.filled > 1 && first.fields > 1 && first.fields == second.fields;
  });
  return found == samples.end() ? nullptr : &*found;
}

/// Excel starts a file with a line such as `sep=;` to tell its separator.
void take_separator_line(FormatOptions& options, const TextInput& input) {
  const std::string_view line = input.window().substr(0, input.window().find_first_of("\r\n"));
  if (line.size() != 5 || !line.starts_with("sep=")) return;
  if (!find_separator(options)) options.set("sep", line.substr(4));
  options.set_default("skipRows", "1");
}

}  // namespace

FormatOptions with_friendly_dialect(FormatOptions options, const std::filesystem::path& file, QueryContext& context) {
  for (const auto* key : {"header", "inferSchema", "multiLine"}) options.set_default(key, "true");
  options.set_default("keepEmptyRows", "false");
  const TextInput input(file, options, context);
  take_separator_line(options, input);

  std::array<std::vector<Sample>, separators.size()> samples;
  FormatOptions standard = options;
  standard.set_default("escape", "");
  std::ranges::transform(separators, samples.begin(),
                         [&](auto separator) { return sample(standard, separator, file, context); });
  // The best separator splits the header, splits the next record alike, and gives the most columns.
  const auto* best = std::ranges::max_element(samples, {}, [](const std::vector<Sample>& records) {
    if (records.empty() || records[0].fields == 1) return std::pair(false, std::size_t{0});
    return std::pair(records.size() == 1 || records[0].fields == records[1].fields, records[0].fields);
  });
  const bool is_told = find_separator(options) || options.find("skipRows") || !options.flag("header", true);
  for (const std::vector<Sample>& records : samples) {
    const Sample* header = find_header(records);
    if (is_told || header == nullptr || header == records.data() || !best->front().is_title) continue;
    input.refuse(input.window().data(),
                 fmt::format("This looks like a title, and line {} like the header. The option skipRows={} starts "
                             "there, and skipRows=0 here.",
                             header->line, header->line - 1));
  }
  if (!find_separator(options)) options.set("sep", separators[best - samples.data()]);
  if (!best->empty() && best->front().is_spaced) {
    for (const auto* key : {"ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace"}) options.set_default(key, "true");
  }
  return options;
}

}  // namespace iskra::inline io
