#include "syntax/syntax_error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/names.h"

namespace iskra::inline syntax {
namespace {

/// Tokens, separated by spaces, that show a feature of Spark's. Without a name, they are its name.
struct Sign {
  std::string_view words;
  std::string_view feature = {};
};

// clang-format off
constexpr auto statement_signs = std::to_array<Sign>({
    {"ADD"}, {"ALTER", "this form of ALTER"}, {"ANALYZE TABLES"}, {"BEGIN", "SQL scripting"}, {"CALL"}, {"COMMENT ON COLUMN"},
    {"GRANT"}, {"LIST"}, {"LOAD DATA"}, {"MERGE WITH", "schema evolution"}, {"REVOKE"},
    {"CREATE INDEX"}, {"CREATE MATERIALIZED"}, {"CREATE STREAMING"}, {"DROP INDEX"},
    {"SHOW", "this form of SHOW"}, {"DESC", "this form of DESCRIBE"}, {"DESCRIBE", "this form of DESCRIBE"},
    {"EXPLAIN CODEGEN"}, {"EXPLAIN COST"}, {"EXPLAIN LOGICAL"}});

constexpr auto clause_signs = std::to_array<Sign>({
    {"DEFAULT COLLATION"}, {"AS OF", "time travel"}, {"STORED AS"}, {"ROW FORMAT"}, {"WITH SCHEMA"}, {"DIRECTORY", "a directory without USING"},
    {"GENERATED"}, {"PRIMARY KEY"}, {"CONSTRAINT"},
    {"USING JAR"}, {"( TABLE", "tables as arguments"}});
// clang-format on

class Diagnosis {
 public:
  Diagnosis(const std::shared_ptr<const std::string>& source, std::span<Token* const> tokens, std::size_t position)
      : source_(source), tokens_(tokens), position_(position) {}

  [[nodiscard]] std::optional<Error> unclosed() const {
    const std::size_t last = tokens_.size() - std::min<std::size_t>(2, tokens_.size());
    if (type(last) == SqlLexer::OPEN_COMMENT) {
      return Error("UNCLOSED_BRACKETED_COMMENT", "This comment has no closing */.", span(last));
    }
    if (type(last) != SqlLexer::UNCLOSED_QUOTE) return std::nullopt;
    return Error("PARSE_SYNTAX_ERROR", fmt::format("This {} is never closed.", text(last).front()), span(last));
  }

  [[nodiscard]] std::optional<Error> missing_feature() const {
    for (const Sign& sign : statement_signs) {
      if (shows(sign, 0)) return refusal(sign, 0);
    }
    // The parser may have taken a feature's first words for an alias and its columns.
    for (std::size_t at = position_ - std::min<std::size_t>(3, position_); at <= position_ + 2; ++at) {
      for (const Sign& sign : clause_signs) {
        if (shows(sign, at)) return refusal(sign, at);
      }
    }
    if (same_name(text(position_ - 1), "lambda") || same_name(text(position_ - 2), "lambda") ||
        (type(position_) == SqlLexer::COLON && shows({"lambda"}, position_ - 4))) {
      return Error("PARSE_SYNTAX_ERROR", "In SQL, a lambda is written `x -> x + 1`.", span(position_));
    }
    if (type(0) == SqlLexer::CREATE && type(position_) == SqlLexer::AS && type(position_ + 1) == SqlLexer::STRING) {
      return not_implemented("functions in Java classes", span(position_));
    }
    const bool after_comma = type(position_ - 1) == SqlLexer::COMMA;
    if (type(position_) == SqlLexer::FROM && after_comma) {
      return Error("TRAILING_COMMA_IN_SELECT", "Remove the comma before FROM.", span(position_ - 1));
    }
    return std::nullopt;
  }

  [[nodiscard]] Error plain(std::span<const std::string> expected) const {
    if (tokens_.size() == 1) return {"PARSE_EMPTY_STATEMENT", "There is nothing to read.", span(0)};
    if (type(position_) == SqlLexer::DASH && position_ > 0 && type(position_ - 1) == SqlLexer::WORD &&
        end_of(tokens_[position_ - 1]) == tokens_[position_]->getStartIndex()) {
      return {"INVALID_IDENTIFIER", "A name with a hyphen needs `backticks`.", span(position_)};
    }
    const std::string found =
        type(position_) == Token::EOF ? "The text ends too early" : "Unexpected " + excerpt(text(position_));
    const std::string wanted = expected.empty() ? "" : fmt::format("; expected {}", fmt::join(expected, " or "));
    return {"PARSE_SYNTAX_ERROR", fmt::format("{}{}.", found, wanted), span(position_)};
  }

 private:
  [[nodiscard]] std::size_t type(std::size_t at) const {
    return at < tokens_.size() ? tokens_[at]->getType() : Token::EOF;
  }
  [[nodiscard]] std::string_view text(std::size_t at) const {
    return type(at) == Token::EOF ? std::string_view() : spelling(*source_, tokens_[at]);
  }
  [[nodiscard]] Span span(std::size_t at) const { return {source_, tokens_[at]->getStartIndex(), end_of(tokens_[at])}; }

  [[nodiscard]] bool shows(const Sign& sign, std::size_t at) const {
    for (std::string_view rest = sign.words; !rest.empty(); ++at) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (!same_name(word, text(at))) return false;
      rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    }
    return true;
  }

  [[nodiscard]] Error refusal(const Sign& sign, std::size_t at) const {
    return not_implemented(sign.feature.empty() ? sign.words : sign.feature, span(at));
  }

  const std::shared_ptr<const std::string>& source_;
  std::span<Token* const> tokens_;
  std::size_t position_;
};

}  // namespace

Error syntax_error(const std::shared_ptr<const std::string>& source, std::span<Token* const> tokens,
                   const ParseError& error) {
  const Diagnosis diagnosis(source, tokens, error.position);
  if (auto error = diagnosis.unclosed()) return *error;
  if (auto error = diagnosis.missing_feature()) return *error;
  return diagnosis.plain(error.expected);
}

}  // namespace iskra::inline syntax
