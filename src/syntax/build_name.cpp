#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"
#include "syntax/syntax_error.h"

namespace iskra::inline syntax {

std::string AstBuilder::lower(const Token* token) const { return token == nullptr ? "" : ascii_lower(text(token)); }

std::string AstBuilder::name(const Rule* word) const {
  const std::string_view written = text(word->start);
  if (word->start->getType() == SqlLexer::QUOTED_WORD) return unquote(written);
  if (std::ranges::any_of(written, [](unsigned char c) { return c >= 0x7F; })) {
    throw Error("INVALID_IDENTIFIER", "A name with characters outside ASCII needs `backticks`.", span(word));
  }
  return std::string(written);
}

std::vector<std::string> AstBuilder::names(const SqlParser::NameListContext* list) const {
  std::vector<std::string> result;
  if (list == nullptr) return result;
  for (const Rule* word : list->names) result.push_back(name(word));
  return result;
}

ast::Name AstBuilder::qualified(const SqlParser::QualifiedNameContext* name) const {
  ast::Name result{{this->name(name->first)}};
  for (const Rule* word : name->rest) result.parts.push_back(this->name(word));
  return result;
}

void AstBuilder::expect_words(const std::vector<Token*>& written, std::initializer_list<std::string_view> words) const {
  const auto [token, word] =
      std::ranges::mismatch(written, words, same_name, [this](const Token* own) { return text(own); });
  if (token != written.end()) refuse(fmt::format("Expected {} here.", ascii_upper(*word)), span(*token, *token));
}

std::int64_t AstBuilder::whole_number(const Token* number) const {
  const std::string_view digits = text(number);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end()) refuse("Expected a whole number here.", span(number, number));
  return value;
}

void AstBuilder::refuse(std::string_view message, const Span& span) const {
  throw Error("PARSE_SYNTAX_ERROR", message, span);
}

}  // namespace iskra::inline syntax
