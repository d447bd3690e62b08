#include "test/golden.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iskra/error.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "base/names.h"
#include "console.h"
#include "io/output_file.h"
#include "syntax/script.h"
#include "types/number_text.h"

namespace iskra {
namespace {

constexpr std::string_view query_mark = "-- !query\n";
constexpr std::string_view schema_mark = "\n-- !query schema\n";
constexpr std::string_view output_mark = "\n-- !query output";
constexpr std::string_view no_schema = "struct<>";

/// Valid UTF-8 with no white space at its end, as Spark's answers are recorded.
std::string normalised(std::string_view output) {
  auto units = icu::UnicodeString::fromUTF8(output);
  const auto is_space = [](char16_t unit) { return u_isspace(unit) != 0; };
  while (!units.isEmpty() && is_space(units[units.length() - 1])) units.truncate(units.length() - 1);
  std::string text;
  return units.toUTF8String(text);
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
  if (output == std::string_view::npos) return {std::string(trim_blanks(block.substr(0, schema))), line};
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
  if (first_break == std::string_view::npos || !text.substr(0, first_break).ends_with('\r')) return text;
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
    while (at != std::string_view::npos && at > 0 && text[at - 1] != '\n') at = text.find(query_mark, at + 1);
    return std::min(at, text.size());
  };
  std::size_t at = next_mark(0);
  TestFile file{path, text.substr(0, at)};
  if (file.header.contains("-- !query")) {
    throw Error("FAILED_READ_FILE",
                fmt::format("The first `-- !query` of {} is not a line of its own.", path.native()));
  }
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

/// An unclosed quote or comment must not hide the statements after it, so it ends with a line that ends in `;`.
FirstStatement next_statement(std::string_view script) {
  const FirstStatement first = first_statement(script);
  if (first.terminated || first_statement(std::string(first.text) + "\n;").terminated) return first;
  const std::string_view unclosed = token_texts(first.text).back();
  for (const std::string_view line : split_text(unclosed, '\n')) {
    if (!trim_blanks(line).ends_with(';')) continue;
    const char* end = line.data() + line.rfind(';');
    return {{first.text.data(), end}, {end + 1, script.data() + script.size()}, true};
  }
  return first;
}

std::vector<TestCase> read_script(const std::filesystem::path& path, int depth = 0);

/// Adds what the lines `--IMPORT path` and `--SET key=value,...` stand for, among the comments before a statement.
void read_directives(std::string_view comments, std::size_t line, const std::filesystem::path& path, int depth,
                     std::vector<TestCase>& cases) {
  constexpr std::string_view imports = "--IMPORT ";
  constexpr std::string_view sets = "--SET ";
  for (const std::string_view comment : split_text(comments, '\n')) {
    if (comment.starts_with(imports)) {
      const std::filesystem::path named(trim_blanks(comment.substr(imports.size())));
      const std::filesystem::path beside = path.parent_path() / named;
      for (const TestCase& test : read_script(std::filesystem::exists(beside) ? beside : named, depth + 1))
        cases.push_back({test.query, line});
    } else if (comment.starts_with(sets)) {
      for (const std::string_view setting : split_text(comment.substr(sets.size()), ','))
        cases.push_back({fmt::format("SET {}", trim_blanks(setting)), line});
    }
    ++line;
  }
}

std::vector<TestCase> read_script(const std::filesystem::path& path, int depth) {
  constexpr int most_imports = 16;
  if (depth > most_imports)
    throw Error("LIMIT_EXCEEDED.NESTING",
                fmt::format("{} imports itself, or lies over {} imports deep.", path.native(), most_imports));
  const std::string text = read_lines(path);
  expect_utf8(text, path.native());
  std::vector<TestCase> cases;
  std::size_t line = 1;
  for (std::string_view rest = text; !rest.empty();) {
    const FirstStatement statement = next_statement(rest);
    const std::string_view whole = rest.substr(0, rest.size() - statement.rest.size());
    const std::string_view comments =
        statement.text.empty() ? whole : whole.substr(0, statement.text.data() - rest.data());
    read_directives(comments, line, path, depth, cases);
    if (!statement.text.empty())
      cases.push_back({std::string(statement.text), line + std::ranges::count(comments, '\n')});
    line += std::ranges::count(whole, '\n');
    rest = statement.rest;
  }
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
  if (schema != no_schema || key == std::string_view::npos) return std::nullopt;
  const auto pieces = split_text(std::string_view(output).substr(key), '"');
  return pieces.size() > 4 && trim_blanks(pieces[2]) == ":" ? std::optional(pieces[3]) : std::nullopt;
}

bool TestCase::is_ordered() const {
  int depth = 0;
  std::string_view previous;
  for (const std::string_view token : token_texts(query)) {
    if (token == "(") ++depth;
    if (token == ")") --depth;
    if (depth == 0 && same_name(previous, "order") && same_name(token, "by")) return true;
    previous = token;
  }
  return false;
}

TestFile TestFile::read(const std::filesystem::path& path) {
  if (path.extension() == ".out") return read_answers(path);
  const std::filesystem::path answers = path.native() + ".out";
  TestFile file = std::filesystem::exists(answers) ? read_answers(answers) : TestFile{answers};
  const std::vector<TestCase> recorded = std::exchange(file.cases, read_script(path));

  // A statement keeps its answer when it moves, or when its layout or its comments change.
  std::map<std::vector<std::string_view>, std::deque<std::size_t>> positions;
  for (std::size_t i = 0; i < recorded.size(); ++i) positions[token_texts(recorded[i].query)].push_back(i);
  std::vector<bool> is_used(recorded.size());
  for (TestCase& test : file.cases) {
    const auto found = positions.find(token_texts(test.query));
    if (found == positions.end() || found->second.empty()) continue;
    const std::size_t position = found->second.front();
    found->second.pop_front();
    test.answer = recorded[position].answer;
    test.comment = recorded[position].comment;
    is_used[position] = true;
  }
  for (std::size_t i = 0; i < recorded.size(); ++i) {
    if (!is_used[i] && recorded[i].answer) file.strays.push_back(recorded[i]);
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
    if (!text.ends_with('\n')) text += '\n';
  }
  OutputFile file(answers_path);
  file.write(text);
  file.commit();
}

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

}  // namespace iskra
