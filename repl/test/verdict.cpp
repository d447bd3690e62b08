#include "test/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "syntax/script.h"
#include "test/difference.h"
#include "types/number_text.h"

namespace iskra {
namespace {

bool calls_inexact_function(std::string_view query) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"sin",   "cos",   "tan",   "sinh", "cosh",  "tanh",  "asin",  "acos",     "atan", "asinh",    "acosh",
       "atanh", "atan2", "cot",   "sec",  "csc",   "exp",   "expm1", "ln",       "log",  "log2",     "log10",
       "log1p", "pow",   "power", "cbrt", "hypot", "randn", "std",   "variance", "corr", "skewness", "kurtosis"});
  static constexpr auto families = std::to_array<std::string_view>({"stddev", "var_", "covar_", "regr_"});
  const auto is_inexact_call = [](std::string_view token, std::string_view next) {
    const std::string name = ascii_lower(token);
    return next == "(" && (std::ranges::contains(names, name) ||
                           std::ranges::any_of(families, [&name](auto family) { return name.starts_with(family); }));
  };
  const std::vector<std::string_view> tokens = token_texts(query);
  return std::ranges::adjacent_find(tokens, is_inexact_call) != tokens.end();
}

/// Takes a number such as `-1.5` or `1.5E-7` off the front, where there is one.
std::string_view take_float(std::string_view& text) {
  const auto after_digits = [&text](std::size_t at) {
    const std::size_t first = at + (text.substr(at).starts_with('-') ? 1 : 0);
    const std::size_t end = std::min(text.find_first_not_of("0123456789", first), text.size());
    return end > first ? end : at;
  };
  const std::size_t point = after_digits(0);
  if (point == 0 || point + 1 >= text.size() || text[point] != '.' || !is_digit(text[point + 1])) return {};
  std::size_t end = after_digits(point + 1);
  if (text.substr(end).starts_with('E') && after_digits(end + 1) > end + 1) end = after_digits(end + 1);
  return std::exchange(text, text.substr(end)).substr(0, end);
}

bool is_near(std::string_view expected, std::string_view actual) {
  constexpr double tolerance = 1e-12;
  const double left = parse_double(expected).value_or(NAN);
  const double right = parse_double(actual).value_or(NAN);
  // Another spelling of the same double is a fault of printing, not of rounding.
  return left != right && expected.contains('E') == actual.contains('E') &&
         std::abs(left - right) <= tolerance * std::max(std::abs(left), std::abs(right));
}

bool nearly_same(std::string_view expected, std::string_view actual) {
  while (!expected.empty() && !actual.empty()) {
    const std::string_view left = take_float(expected);
    const std::string_view right = take_float(actual);
    if (left != right && !is_near(left, right)) return false;
    if (!left.empty()) continue;
    if (expected.front() != actual.front()) return false;
    expected.remove_prefix(1);
    actual.remove_prefix(1);
  }
  return expected == actual;
}

/// The length of the type at the start of a text, or 0.
std::size_t length_of_type(std::string_view text) {
  static constexpr auto flat =
      std::to_array<std::string_view>({"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "string",
                                       "binary", "date", "timestamp", "timestamp_ntz", "void", "interval", "variant"});
  static constexpr auto sized = std::to_array<std::string_view>({"decimal", "char", "varchar", "time"});
  const std::string_view word = text.substr(0, text.find_first_of("<>(,"));
  const std::string_view rest = text.substr(word.size());
  if (std::ranges::contains(sized, word) && rest.starts_with('(')) return text.find(')') + 1;
  if ((word == "array" || word == "map" || word == "struct") && rest.starts_with('<')) {
    int depth = 0;
    for (std::size_t at = word.size(); at < text.size(); ++at) {
      depth += (text[at] == '<' ? 1 : 0) - (text[at] == '>' ? 1 : 0);
      if (depth == 0) return at + 1;
    }
  }
  const bool has_more_words = word.starts_with("interval ") || word.starts_with("string collate ");
  return std::ranges::contains(flat, word) || has_more_words ? word.size() : 0;
}

/// The columns of `struct<name:type,...>`. Names are not quoted there, and may hold any character.
std::vector<ColumnText> columns_of(std::string_view schema) {
  std::vector<ColumnText> columns;
  std::size_t start = schema.find('<') + 1;
  for (std::size_t colon = schema.find(':'); colon != std::string_view::npos;
       colon = schema.find(':', std::max(colon + 1, start))) {
    const std::size_t end = colon + 1 + length_of_type(schema.substr(colon + 1));
    if (end == colon + 1 || end >= schema.size() || (schema[end] != ',' && end + 1 != schema.size())) continue;
    columns.push_back({schema.substr(start, colon - start), schema.substr(colon + 1, end - colon - 1)});
    start = end + 1;
  }
  return columns;
}

std::optional<std::string> find_fault_in_error(std::string_view expected, const Answer& actual) {
  const auto head = [](std::string_view condition) { return condition.substr(0, condition.find('.')); };
  const auto raised = actual.error();
  if (!raised) return fmt::format("expected the error {}, but got rows of {}", expected, actual.schema);
  if (expected == "ANY" || expected.starts_with("_LEGACY") || head(expected) == head(*raised)) return std::nullopt;
  return fmt::format("expected the error {}, but got\n{}", expected, actual.message);
}

}  // namespace

std::optional<std::string> find_fault(const TestCase& recorded, const Answer& actual, bool compares_names) {
  if (actual.error() == not_implemented_condition) return "iskra cannot check this\n" + actual.message;
  if (!recorded.answer) return "there is no recorded answer; `iskra test --update` writes one";
  const Answer& expected = *recorded.answer;
  if (const auto condition = expected.error()) return find_fault_in_error(*condition, actual);
  if (actual.error()) return "expected rows, but got\n" + actual.message;

  const std::vector<ColumnText> columns = columns_of(expected.schema);
  const bool same_types = !columns.empty() && std::ranges::equal(columns, columns_of(actual.schema), {},
                                                                 &ColumnText::type, &ColumnText::type);
  if (expected.schema != actual.schema && (compares_names || !same_types)) {
    return fmt::format("the columns' {} differ\n{}", same_types ? "names" : "types",
                       side_by_side(expected.schema, actual.schema));
  }

  Rows expected_rows = split_text(expected.output, '\n');
  Rows actual_rows = split_text(actual.output, '\n');
  if (!recorded.is_ordered()) {
    std::ranges::sort(expected_rows);
    std::ranges::sort(actual_rows);
  }
  const bool is_inexact = expected.schema.contains("double") && calls_inexact_function(recorded.query);
  const auto same = [is_inexact](std::string_view left, std::string_view right) {
    return left == right || (is_inexact && nearly_same(left, right));
  };
  if (std::ranges::equal(expected_rows, actual_rows, same)) return std::nullopt;
  if (expected.output.empty()) expected_rows.clear();
  if (actual.output.empty()) actual_rows.clear();
  return describe_rows(columns, expected_rows, actual_rows, same);
}

}  // namespace iskra
