#include "test/golden.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/names.h"
#include "console.h"
#include "io/output_file.h"
#include "types/number_text.h"

namespace iskra {
namespace {

constexpr std::string_view query_mark = "-- !query\n";
constexpr std::string_view schema_mark = "\n-- !query schema\n";
constexpr std::string_view output_mark = "\n-- !query output";
constexpr std::string_view no_schema = "struct<>";
constexpr auto npos = std::string_view::npos;

/// Valid UTF-8 with no white space at its end, as Spark's answers are recorded.
std::string normalised(std::string_view output) {
  auto units = icu::UnicodeString::fromUTF8(output);
  const auto is_space = [](char16_t unit) { return u_isspace(unit) != 0; };
  while (!units.isEmpty() && is_space(units[units.length() - 1])) units.truncate(units.length() - 1);
  std::string text;
  return units.toUTF8String(text);
}

bool is_comment(std::string_view line) { return trim_blanks(line).starts_with("--"); }

/// The words outside quotes, comment lines and parentheses, in lower case.
std::vector<std::string> outer_words(std::string_view query) {
  std::string text;
  for (const std::string_view line : split_text(query, '\n')) {
    if (!is_comment(line)) text.append(line) += '\n';
  }
  std::vector<std::string> words(1);
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\'') {
      for (++at; at < text.size() && text[at] != '\''; ++at) at += text[at] == '\\' ? 1 : 0;
      continue;
    }
    depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
    if (depth <= 0 && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_')) {
      words.back() += ascii_lower({&text[at], 1});
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

/// Where the comment lines at the end of a block start, which a blank line sets off; otherwise the block's end.
std::size_t start_of_comment(std::string_view block) {
  const auto lines = split_text(block, '\n');
  std::size_t start = block.size();
  for (std::size_t i = lines.size() - 1; i > 0 && (lines[i].empty() || lines[i].starts_with("--")); --i) {
    if (!lines[i].empty() && lines[i - 1].empty()) start = static_cast<std::size_t>(lines[i].data() - block.data());
  }
  return start == block.size() ? start : std::max<std::size_t>(block.find_last_not_of('\n', start - 1) + 1, 1);
}

TestCase read_block(std::string_view block, std::size_t line) {
  const std::size_t schema = block.find(schema_mark);
  const std::size_t output = block.find(output_mark, schema);
  if (output == npos) return {std::string(trim_blanks(block.substr(0, schema))), line};
  const std::string_view rest = block.substr(output + output_mark.size());
  const std::size_t comment = start_of_comment(rest);
  const std::string_view rows = rest.substr(0, comment);
  return {std::string(block.substr(0, schema)), line,
          Answer{std::string(block.substr(0, output).substr(std::min(schema + schema_mark.size(), output))),
                 normalised(rows.substr(rows.starts_with('\n') ? 1 : 0))},
          std::string(rest.substr(comment))};
}

/// A file that an editor or git has given CRLF line ends reads as it did before.
std::string read_lines(const std::filesystem::path& path) {
  std::string text = read_text(path);
  const std::size_t first_break = text.find('\n');
  if (first_break == npos || !text.substr(0, first_break).ends_with('\r')) return text;
  std::string lines;
  for (const std::string_view line : split_text(text, '\n')) {
    lines.append(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0))) += '\n';
  }
  return lines;
}

TestFile read_answers(const std::filesystem::path& path) {
  const std::string text = read_lines(path);
  const auto next_mark = [&text](std::size_t from) {
    std::size_t at = text.find(query_mark, from);
    while (at != npos && at > 0 && text[at - 1] != '\n') at = text.find(query_mark, at + 1);
    return std::min(at, text.size());
  };
  std::size_t at = next_mark(0);
  TestFile file{path, text.substr(0, at)};
  std::size_t line = std::ranges::count(file.header, '\n') + 2;
  while (at < text.size()) {
    const std::size_t start = at + query_mark.size();
    at = next_mark(start);
    const std::string_view block = std::string_view(text).substr(start, at - start);
    file.cases.push_back(read_block(block, line));
    line += std::ranges::count(block, '\n') + 1;
  }
  return file;
}

/// As in Spark's tests, a statement ends with a line that ends in `;`, and comment lines are dropped.
std::vector<TestCase> read_script(const std::filesystem::path& path) {
  const std::string text = read_lines(path);
  std::vector<TestCase> cases(1);
  std::size_t number = 0;
  for (const std::string_view line : split_text(text, '\n')) {
    TestCase& current = cases.back();
    if (current.query.empty()) current.line = number + 1;
    ++number;
    if (is_comment(line)) {
      current.query.erase(current.query.find_last_not_of(" \t\n") + 1);
      if (!current.query.empty()) current.query += '\n';
    } else if (trim_blanks(line).ends_with(';')) {
      current.query += line.substr(0, line.rfind(';'));
      cases.emplace_back();
    } else if (!current.query.empty() || !trim_blanks(line).empty()) {
      current.query.append(line) += '\n';
    }
  }
  for (TestCase& test : cases) test.query = std::string(trim_blanks(test.query));
  std::erase_if(cases, [](const TestCase& test) { return test.query.empty(); });
  return cases;
}

}  // namespace

Answer Answer::of_rows(std::string schema, std::vector<std::string> rows, bool is_ordered) {
  if (!is_ordered) std::ranges::sort(rows);
  return {std::move(schema), normalised(fmt::format("{}", fmt::join(rows, "\n")))};
}

Answer Answer::of_error(std::string_view condition, std::string_view message) {
  return {std::string(no_schema), fmt::format("{{\n  \"errorClass\" : \"{}\"\n}}", condition), std::string(message)};
}

std::optional<std::string_view> Answer::error() const {
  const std::size_t key = output.find("\"errorClass\"");
  if (schema != no_schema || key == npos) return std::nullopt;
  const auto pieces = split_text(std::string_view(output).substr(key), '"');
  return pieces.size() > 4 && trim_blanks(pieces[2]) == ":" ? std::optional(pieces[3]) : std::nullopt;
}

bool TestCase::is_setup() const {
  constexpr std::array verbs = {"set", "reset", "create", "drop", "insert", "declare", "use"};
  return std::ranges::count(verbs, outer_words(query).front()) > 0;
}

bool TestCase::is_ordered() const {
  const std::vector<std::string> words = outer_words(query);
  const auto starts_clause = [](const std::string& word, const std::string& next) {
    return word == "order" && next == "by";
  };
  return std::ranges::adjacent_find(words, starts_clause) != words.end();
}

TestFile TestFile::read(const std::filesystem::path& path) {
  if (path.extension() == ".out") return read_answers(path);
  const std::filesystem::path answers = path.native() + ".out";
  TestFile file = std::filesystem::exists(answers) ? read_answers(answers) : TestFile{answers};
  const std::vector<TestCase> recorded = std::exchange(file.cases, read_script(path));
  auto unused = recorded.begin();
  for (TestCase& test : file.cases) {
    const auto found = std::ranges::find(unused, recorded.end(), test.query, &TestCase::query);
    if (found == recorded.end()) continue;
    test.answer = found->answer;
    test.comment = found->comment;
    unused = found + 1;
  }
  return file;
}

void TestFile::write() const {
  std::string text = header;
  for (const TestCase& test : cases) {
    text.append(query_mark).append(test.query);
    if (test.answer) {
      text += fmt::format("{}{}{}\n{}", schema_mark, test.answer->schema, output_mark, test.answer->output);
    }
    text += !test.comment.empty() ? test.comment : &test == &cases.back() ? "\n" : "\n\n\n";
  }
  OutputFile file(answers_path);
  file.write(text);
  file.commit();
}

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

}  // namespace iskra
