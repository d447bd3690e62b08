#include "syntax/script.h"

#include <iskra/error.h>

#include "syntax/parse.h"
#include "syntax/statement.h"
#include "syntax/tokens.h"

namespace iskra::inline syntax {
namespace {

bool is_whole_expression(std::string_view text) {
  try {
    const auto statement = parse_statement(text);
    const auto* expression = std::get_if<ast::ExpressionPtr>(&statement->form);
    // A lone SELECT could name a column, but it is the first line of a query.
    return expression != nullptr && !((*expression)->as<ast::Name>() != nullptr && syntax::starts_statement(text));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

FirstStatement first_statement(std::string_view script) {
  syntax::Tokenizer lexer;
  lexer.start(script);
  std::size_t begin = script.size();
  std::size_t end = begin;
  while (true) {
    const auto token = lexer.nextToken();
    const bool terminated = token->getType() == syntax::SqlLexer::SEMICOLON;
    if (terminated || token->getType() == syntax::Token::EOF) {
      const std::size_t rest = terminated ? syntax::end_of(token.get()) : script.size();
      return {script.substr(begin, end - begin), script.substr(rest), terminated};
    }
    begin = std::min(begin, token->getStartIndex());
    end = syntax::end_of(token.get());
  }
}

std::string_view from_first_token(std::string_view script) {
  syntax::Tokenizer lexer;
  lexer.start(script);
  const auto token = lexer.nextToken();
  return script.substr(token->getType() == syntax::Token::EOF ? script.size() : token->getStartIndex());
}

std::vector<std::string_view> split_script(std::string_view script) {
  std::vector<std::string_view> statements;
  while (!script.empty()) {
    const FirstStatement first = first_statement(script);
    if (!first.text.empty()) statements.push_back(first.text);
    script = first.rest;
  }
  return statements;
}

std::vector<std::string_view> token_texts(std::string_view text) {
  syntax::Tokenizer lexer;
  lexer.start(text);
  std::vector<std::string_view> texts;
  for (auto token = lexer.nextToken(); token->getType() != syntax::Token::EOF; token = lexer.nextToken()) {
    texts.push_back(syntax::spelling(text, token.get()));
  }
  return texts;
}

Ending ending_of(std::string_view script) {
  Ending ending = Ending::empty;
  FirstStatement last = first_statement(script);
  for (; last.terminated; last = first_statement(last.rest)) ending = Ending::terminated;
  if (last.text.empty()) return ending;
  return is_whole_expression(last.text) ? Ending::expression : Ending::open;
}

}  // namespace iskra::inline syntax
