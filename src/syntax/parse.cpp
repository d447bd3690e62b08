#include "syntax/parse.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "syntax/ast_builder.h"
#include "syntax/syntax_error.h"

namespace iskra::inline syntax {

Error too_deep(const Limits& limits, const Span& span) {
  return {"LIMIT_EXCEEDED.NESTING",
          fmt::format("The text nests more than {} levels deep (Limits::nesting).", limits.nesting), span};
}

namespace {

/// Throws the first obstacle instead of recovering from it.
class StopAtError final : public antlr4::DefaultErrorStrategy {
 public:
  void sync(antlr4::Parser* /*parser*/) override {}
  void reportError(antlr4::Parser* /*parser*/, const antlr4::RecognitionException& fault) override {
    throw ParseError{fault.getOffendingToken()->getTokenIndex()};
  }
  Token* recoverInline(antlr4::Parser* parser) override {
    constexpr std::size_t few = 3;
    ParseError error{parser->getCurrentToken()->getTokenIndex()};
    const antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    if (expected.size() > few || expected.contains(Token::EOF)) throw error;
    for (const auto type : expected.toList()) {
      error.expected.push_back(parser->getVocabulary().getDisplayName(static_cast<std::size_t>(type)));
      std::erase(error.expected.back(), '_');
    }
    throw error;
  }
};

/// Reads a cache of predictions that no other thread uses, and so without ANTLR's lock.
class Predictor final : public antlr4::atn::ParserATNSimulator {
 public:
  using ParserATNSimulator::ParserATNSimulator;

 protected:
  antlr4::dfa::DFAState* getExistingTargetState(antlr4::dfa::DFAState* from, std::size_t token) override {
    const auto edge = from->edges.find(token);
    return edge == from->edges.end() ? nullptr : edge->second;
  }
};

/// A parser that reads one text after another, with its own cache of predictions.
class CachingParser final : public SqlParser {
 public:
  CachingParser() : SqlParser(nullptr) {
    const antlr4::atn::ATN& atn = getATN();
    predictions_.reserve(atn.getNumberOfDecisions());
    for (std::size_t i = 0; i < atn.getNumberOfDecisions(); ++i) predictions_.emplace_back(atn.getDecisionState(i), i);
    setInterpreter(std::make_unique<Predictor>(this, atn, predictions_, contexts_).release());
    setErrorHandler(std::make_shared<StopAtError>());
    removeErrorListeners();
    setBuildParseTree(false);
  }

  void load(std::shared_ptr<const std::string> source, const Limits& limits) {
    source_ = std::move(source);
    limits_ = &limits;
    lexer_.start(*source_);
    stream_.setTokenSource(&lexer_);
    for (; stream_.LA(1) != Token::EOF; stream_.consume()) poller_.step(steps_per_token);
    tokens_ = stream_.getTokens();
    mark_keywords(*source_, tokens_);
    setTokenStream(&stream_);
  }

  /// Frees the last text, and tells whether the cache is still small enough to keep.
  bool unload() {
    constexpr std::size_t most_states = 20'000;
    constexpr std::size_t most_tokens = 10'000;
    setTokenStream(nullptr);
    stream_.setTokenSource(&lexer_);
    source_ = nullptr;
    std::size_t states = 0;
    for (const antlr4::dfa::DFA& decision : predictions_) states += decision.states.size();
    return states <= most_states && tokens_.size() <= most_tokens;
  }

  /// Runs a start rule with fast prediction, and again with full context if that fails.
  template <class Context>
  Context* run(Context* (SqlParser::*rule)()) {
    try {
      return run(rule, antlr4::atn::PredictionMode::SLL);
    } catch (const ParseError&) {
      try {
        return run(rule, antlr4::atn::PredictionMode::LL);
      } catch (const ParseError& error) {
        throw syntax_error(source_, tokens_, error);
      }
    }
  }

  [[nodiscard]] std::span<Token* const> tokens() const { return tokens_; }

  void enterRule(Rule* rule, std::size_t state, std::size_t index) override {
    SqlParser::enterRule(rule, state, index);
    open(rule);
  }
  using SqlParser::enterRecursionRule;
  void enterRecursionRule(Rule* rule, std::size_t state, std::size_t index, int precedence) override {
    SqlParser::enterRecursionRule(rule, state, index, precedence);
    open(rule);
  }
  void pushNewRecursionContext(Rule* rule, std::size_t state, std::size_t index) override {
    SqlParser::pushNewRecursionContext(rule, state, index);
    open(rule);
  }

 private:
  template <class Context>
  Context* run(Context* (SqlParser::*rule)(), antlr4::atn::PredictionMode mode) {
    reset();
    getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(mode);
    return (this->*rule)();
  }

  /// Keeps the parser's stack small. The Reader counts the levels exactly.
  void open(const Rule* rule) {
    constexpr std::size_t rules_per_level = 8;
    constexpr int outer_levels = 3;
    poller_.step(steps_per_token);
    while (!open_rules_.empty() && open_rules_.back() != rule->parent) open_rules_.pop_back();
    open_rules_.push_back(rule);
    if (static_cast<int>(open_rules_.size() / rules_per_level) - outer_levels <= limits_->nesting) return;
    const Token* token = getCurrentToken();
    throw too_deep(*limits_, {source_, token->getStartIndex(), end_of(token)});
  }

  std::vector<antlr4::dfa::DFA> predictions_;
  antlr4::atn::PredictionContextCache contexts_;
  Tokenizer lexer_;
  antlr4::BufferedTokenStream stream_{&lexer_};
  std::vector<Token*> tokens_;
  std::shared_ptr<const std::string> source_;
  const Limits* limits_ = nullptr;
  InterruptPoller poller_;
  std::vector<const Rule*> open_rules_;
};

/// Idle parsers, so that a new thread finds a warm cache.
class ParserPool {
 public:
  std::unique_ptr<CachingParser> take() {
    if (const std::lock_guard lock(mutex_); count_ > 0) return std::move(idle_[--count_]);
    return std::make_unique<CachingParser>();
  }

  void give_back(std::unique_ptr<CachingParser> parser) {
    if (!parser->unload()) return;
    if (const std::lock_guard lock(mutex_); count_ < idle_.size()) idle_[count_++] = std::move(parser);
  }

 private:
  std::mutex mutex_;
  std::array<std::unique_ptr<CachingParser>, 16> idle_;
  std::size_t count_ = 0;
};

ParserPool& pool() {
  // It is never destroyed: ANTLR's own statics, which the parsers use, may go first.
  static ParserPool* const parsers = std::make_unique<ParserPool>().release();
  return *parsers;
}

struct Reading {
  std::unique_ptr<CachingParser> parser;
  AstBuilder builder;
};

/// Gives `work(reading)`. An exception other than an Error may leave the cache half written, and so drops the parser.
template <class Work>
auto read(std::string_view text, const Limits& limits, Work work) {
  if (text.size() > limits.statement_size) {
    throw Error("LIMIT_EXCEEDED.STATEMENT_SIZE",
                fmt::format("The text has more than {} bytes (Limits::statement_size).", limits.statement_size));
  }
  const auto source = std::make_shared<const std::string>(text);
  Reading reading{pool().take(), AstBuilder(source, limits)};
  reading.parser->load(source, limits);
  try {
    auto result = work(reading);
    pool().give_back(std::move(reading.parser));
    return result;
  } catch (const Error&) {
    pool().give_back(std::move(reading.parser));
    throw;
  }
}

ast::Statement bare_expression(Reading& reading) {
  SqlParser::ItemContext* item = reading.parser->run(&SqlParser::wholeExpression)->body;
  // Two words in a row are a misspelt statement sooner than a column and its alias.
  if (item->as != nullptr && item->as->bareLabel != nullptr) {
    const Span span = reading.builder.span(item);
    throw syntax_error(span.source, reading.parser->tokens(), {item->as->start->getTokenIndex()});
  }
  return {reading.builder.item(item), reading.builder.span(item)};
}

ast::Statement any_statement(Reading& reading, std::string_view text, Kind timestamp) {
  const auto tokens = reading.parser->tokens();
  const Token* first = *std::ranges::find_if(tokens, [](Token* token) {
    return token->getType() != SqlLexer::OPEN && token->getType() != SqlLexer::QUERY_OPEN;
  });
  if (!starts_statement(spelling(text, first))) return bare_expression(reading);
  SqlParser::StatementContext* statement = nullptr;
  try {
    statement = reading.parser->run(&SqlParser::wholeStatement)->body;
  } catch (const Error& as_statement) {
    if (!as_statement.span().source) throw;  // an interrupt
    try {
      return bare_expression(reading);  // such as values[0]
    } catch (const Error&) {
      throw as_statement;
    }
  }
  return reading.builder.statement(statement, timestamp);
}

}  // namespace

std::shared_ptr<const ast::Expression> parse_expression(std::string_view text, const Limits& limits) {
  return read(text, limits, [](Reading& reading) {
    return reading.builder.item(reading.parser->run(&SqlParser::wholeExpression)->body);
  });
}

std::shared_ptr<const ast::Statement> parse_statement(std::string_view text, const Limits& limits, Kind timestamp) {
  return read(text, limits, [text, timestamp](Reading& reading) {
    return std::make_shared<const ast::Statement>(any_statement(reading, text, timestamp));
  });
}

Type parse_type(std::string_view text, const Limits& limits) {
  return read(text, limits, [](Reading& reading) {
    SqlParser::WholeTypeContext* whole = reading.parser->run(&SqlParser::wholeType);
    if (whole->single != nullptr) return reading.builder.type(whole->single);
    try {
      return Type::structure(reading.builder.fields(whole->columns));
    } catch (const Error& error) {
      // Spark reports a faulty list of columns as a type that it cannot parse.
      if (error.condition() != "UNSUPPORTED_DATATYPE") throw;
      throw Error("PARSE_SYNTAX_ERROR", error.message(), error.span());
    }
  });
}

}  // namespace iskra::inline syntax
