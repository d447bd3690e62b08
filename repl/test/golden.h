// The format of Spark's own SQL tests: blocks of a query, its schema and its output.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace iskra {

struct Answer {
  std::string schema;
  /// The rows, or the error's condition in JSON. White space at the end is dropped.
  std::string output;
  /// An error's whole text. It is not recorded.
  std::string message;

  static Answer of_rows(std::string schema, std::vector<std::string> rows, bool is_ordered);
  static Answer of_error(std::string_view condition, std::string_view message);

  /// The error's condition, or nothing where the query gave rows.
  [[nodiscard]] std::optional<std::string_view> error() const;
};

struct TestCase {
  std::string query;
  std::size_t line = 0;
  std::optional<Answer> answer;
  /// The blank and comment lines after the output, where there is a comment. They may also be its last rows.
  std::string comment;

  /// Whether there is an ORDER BY outside all parentheses. The rows of any other are compared sorted.
  [[nodiscard]] bool is_ordered() const;
};

struct TestFile {
  /// `x.sql.out` is complete in itself; `x.sql` takes its answers from the `x.sql.out` beside it.
  static TestFile read(const std::filesystem::path& path);
  /// Replaces the file of answers.
  void write() const;

  std::filesystem::path answers_path;
  std::string header;
  std::vector<TestCase> cases;
  /// The recorded cases whose statements are no longer in the script. `write` leaves them out.
  std::vector<TestCase> strays;
};

std::vector<std::string_view> split_text(std::string_view text, char separator);

}  // namespace iskra
