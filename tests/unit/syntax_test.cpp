// What golden files cannot show of the parser: scripts, messages, and texts too large to write down.
#include <gtest/gtest.h>

#include "base/query_context.h"
#include "syntax/parse.h"
#include "syntax/script.h"
#include "syntax/statement.h"

namespace iskra {
namespace {

std::string copies(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

/// The condition and the message, or nothing.
std::string error_of(std::string_view statement, const Limits& limits = {}) {
  try {
    parse_statement(statement, limits);
  } catch (const Error& error) {
    return std::string(error.condition()) + ": " + std::string(error.message());
  }
  return "";
}

TEST(Script, SplitsOnlyAtRealSemicolons) {
  const std::vector<std::string_view> expected = {"SELECT ';', `;`", R"(r'\' /* ; /* ; */ ; */ || "\";")", "'open; 1"};
  EXPECT_EQ(split_script("-- a; b\nSELECT ';', `;`;; r'\\' /* ; /* ; */ ; */ || \"\\\";\" -- end\n; 'open; 1"),
            expected);
}

TEST(Script, TellsHowATextEnds) {
  EXPECT_EQ(ending_of(" -- nothing"), Ending::empty);
  EXPECT_EQ(ending_of("SELECT 1; -- done"), Ending::terminated);
  EXPECT_EQ(ending_of("SELECT 1; values[0] + 1"), Ending::expression);
  for (const auto* open : {"SELECT", "SELECT 1", "1 +", "f(1,", "';", "1; /* ;"})
    EXPECT_EQ(ending_of(open), Ending::open) << open;
}

TEST(Parser, NamesWhatItDoesNotSupport) {
  const std::vector<std::pair<std::string, std::string>> features = {
      {"CAST(a AS GEOMETRY)", "the type GEOMETRY"},
      {"CREATE TABLE t (a INT) STORED AS orc", "STORED AS"},
      {"GRANT SELECT ON t TO u", "GRANT"}};
  for (const auto& [statement, feature] : features) {
    EXPECT_EQ(error_of(statement), "UNSUPPORTED_FEATURE.NOT_IMPLEMENTED: iskra does not support " + feature + ".")
        << statement;
  }
}

TEST(Parser, SaysWhatIsWrong) {
  EXPECT_EQ(error_of("CAST(a INT)"), "PARSE_SYNTAX_ERROR: Unexpected 'INT'; expected AS.");
  EXPECT_EQ(error_of("SELECT f(a"), "PARSE_SYNTAX_ERROR: The text ends too early; expected ')'.");
  EXPECT_EQ(error_of("SELECT 'a"), "PARSE_SYNTAX_ERROR: This ' is never closed.");
  EXPECT_EQ(error_of("SELECT a, FROM t"), "TRAILING_COMMA_IN_SELECT: Remove the comma before FROM.");
  EXPECT_EQ(error_of("a::INTEGR"), "UNSUPPORTED_DATATYPE: There is no type `integr`. Did you mean `integer`?");
}

TEST(Parser, NestsUpToTheLimit) {
  const std::vector<std::array<std::string_view, 3>> shapes = {{"(", "1", ")"},
                                                               {"f(", "1", ")"},
                                                               {"f(a, x -> ", "1", ")"},
                                                               {"NOT ", "a", ""},
                                                               {"- ", "a", ""},
                                                               {"", "a", "[0]"},
                                                               {"CASE WHEN a THEN ", "1", " END"},
                                                               {"a OR b AND 1 < 2 + (", "1", ")"},
                                                               {"(", "SELECT 1", ")"},
                                                               {"SELECT * FROM (", "SELECT 1", ")"}};
  for (const auto& [open, middle, close] : shapes) {
    const auto nested = [&](int depth) { return copies(open, depth).append(middle) + copies(close, depth); };
    EXPECT_EQ(error_of(nested(500)), "") << open << close;
    EXPECT_TRUE(error_of(nested(501)).starts_with("LIMIT_EXCEEDED.NESTING")) << open << close;
    EXPECT_TRUE(error_of(nested(20'000)).starts_with("LIMIT_EXCEEDED.NESTING")) << open << close;
  }
}

TEST(Parser, KeepsAChainFlat) {
  const auto sum = parse_expression("a" + copies(" + 1", 50'000));
  EXPECT_EQ(sum->as<ast::Chain>()->links.size(), 50'000U);
}

TEST(Parser, StopsWhenCancelled) {
  const Options options;
  QueryContext context(options);
  const InterruptScope interrupts(context);
  options.cancel.cancel();
  EXPECT_TRUE(error_of("SELECT 1" + copies(", 1", 10'000)).starts_with("QUERY_CANCELLED"));
  EXPECT_EQ(error_of("SELECT 1"), "");
}

TEST(Parser, LimitsAStatementsSize) {
  EXPECT_EQ(error_of("1 + 1", {.statement_size = 5}), "");
  EXPECT_TRUE(error_of("1 + 11", {.statement_size = 5}).starts_with("LIMIT_EXCEEDED.STATEMENT_SIZE"));
}

}  // namespace
}  // namespace iskra
