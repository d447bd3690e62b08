// Text to tokens.
#pragma once

#include <SqlLexer.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace iskra::inline syntax {

using antlr4::Token;
using grammar::SqlLexer;

/// Shows ANTLR a text byte by byte as ASCII, so that positions are offsets and invalid UTF-8 needs no care.
class ByteStream final : public antlr4::CharStream {
 public:
  void assign(std::string_view text) {
    text_ = text;
    position_ = 0;
  }
  [[nodiscard]] std::string_view text() const { return text_; }

  std::size_t LA(ssize_t ahead) override;
  void consume() override { ++position_; }
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  std::size_t index() override { return position_; }
  void seek(std::size_t position) override { position_ = position; }
  std::size_t size() override { return text_.size(); }
  [[nodiscard]] std::string getSourceName() const override { return {}; }
  [[nodiscard]] std::string toString() const override { return std::string(text_); }
  std::string getText(const antlr4::misc::Interval& range) override;

 private:
  std::string_view text_;
  std::size_t position_ = 0;
};

/// The lexer over a text that outlives it. An unclosed quote or comment is one last token, of the type
/// UNCLOSED_QUOTE or OPEN_COMMENT.
class Tokenizer final : public SqlLexer {
 public:
  Tokenizer() : SqlLexer(nullptr) {}

  void start(std::string_view text);
  std::unique_ptr<Token> nextToken() override;
  void pushMode(std::size_t next) override;

 private:
  std::unique_ptr<Token> token_from(std::size_t begin, std::size_t end, std::size_t token_type);

  ByteStream bytes_;
  std::size_t comment_start_ = 0;
};

inline std::size_t end_of(const Token* token) { return token->getStopIndex() + 1; }

inline std::string_view spelling(std::string_view text, const Token* token) {
  return text.substr(token->getStartIndex(), end_of(token) - token->getStartIndex());
}

/// Gives each word that acts as a keyword its type. The last token is the end of the text.
void mark_keywords(std::string_view text, std::span<Token* const> tokens);

/// Whether a statement other than a bare expression can start with this word.
bool starts_statement(std::string_view word);

/// A STRING token's value.
std::string unescape(std::string_view quoted);

/// A QUOTED_WORD token's name.
std::string unquote(std::string_view quoted);

}  // namespace iskra::inline syntax
