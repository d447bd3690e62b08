#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include <chrono>
#include <thread>

#include "condition.h"

namespace iskra {
namespace {

ExpressionSet order_features() {
  return Context().compile_set(
      {{"gross", "net + tax"}, {"tax", "net / parts"}, {"net", "price * qty"}, {"who", "name"}},
      "price INT, qty INT, parts INT, name STRING, unread DATE");
}

std::string message_of_set(const std::vector<NamedExpression>& members) {
  try {
    (void)Context().compile_set(members, "n INT");
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(ExpressionSet, ReadsMembersInAnyOrder) {
  const ExpressionSet features = order_features();
  EXPECT_EQ(features.type().to_string(), "struct<gross:double,tax:double,net:int,who:string>");
  EXPECT_EQ(features.inputs(), schema_from_sql("price INT, qty INT, parts INT, name STRING"));
  EXPECT_EQ(features.evaluate({4, 2, 4, "Ada", nullptr}).to_string(), "{10.0, 2.0, 8, Ada}");
}

TEST(ExpressionSet, KeepsAResultAfterLaterCalls) {
  const ExpressionSet texts = Context().compile_set({{"twice", "array(repeat(s, 2))"}, {"same", "s"}}, "s STRING");
  const Value first = texts.evaluate({"a text of some length"})["twice"];
  const Value same = texts.evaluate({std::string(20, 'x')})["same"];
  for (int i = 0; i < 10; ++i) (void)texts.evaluate({"another text, a longer one"});
  EXPECT_EQ(first[0], "a text of some lengtha text of some length");
  EXPECT_EQ(same, std::string(20, 'x'));
}

TEST(ExpressionSet, NamesACycle) {
  EXPECT_NE(message_of_set({{"a", "b + 1"}, {"b", "c"}, {"c", "a"}}).find("`a` reads `b` reads `c` reads `a`"),
            std::string::npos);
}

TEST(ExpressionSet, ReportsAllCompileErrors) {
  const std::string message = message_of_set({{"first", "missing"}, {"good", "n"}, {"second", "n +"}});
  EXPECT_NE(message.find("`first`"), std::string::npos) << message;
  EXPECT_NE(message.find("`second`"), std::string::npos) << message;
  EXPECT_EQ(message.find("`good`"), std::string::npos) << message;
  EXPECT_NE(message_of_set({{"a", "1"}, {"A", "2"}}), "none");
}

TEST(ExpressionSet, GivesAFailureToItsMemberAndReaders) {
  const auto [values, errors] = order_features().try_evaluate({4, 2, 0, "Ada", nullptr});
  EXPECT_EQ(values.to_string(), "{NULL, NULL, 8, Ada}");
  ASSERT_EQ(errors.size(), 2U);
  EXPECT_EQ(errors[0].name + errors[1].name, "grosstax");
  EXPECT_EQ(errors[0].error.condition(), "DIVIDE_BY_ZERO");
  EXPECT_CONDITION("DIVIDE_BY_ZERO", order_features().evaluate({4, 2, 0, "Ada", nullptr}));
}

TEST(ExpressionSet, SparesAReaderThatDoesNotReachTheFailure) {
  const ExpressionSet guarded =
      Context().compile_set(select_list("1 / n AS share, if(n = 0, -1, share) AS safe"), "n INT");
  const auto [values, errors] = guarded.try_evaluate({0});
  EXPECT_EQ(values.to_string(), "{NULL, -1.0}");
  EXPECT_EQ(errors.size(), 1U);
}

TEST(ExpressionSet, ComputesOnlySelectedMembersAndEqualPartsOnce) {
  Context context;
  int calls = 0;
  context.define("counted", [&calls](int n) { return ++calls, n; }, Purity::pure);
  const ExpressionSet all =
      context.compile_set(select_list("counted(n) + 1 AS a, counted(n) + 2 AS b, n * 2 AS c"), "n INT");
  EXPECT_EQ(all.evaluate({5}).to_string(), "{6, 7, 10}");
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(all.select({"c"}).evaluate({5}).to_string(), "{10}");
  EXPECT_EQ(calls, 1);
  EXPECT_CONDITION("UNRESOLVED_COLUMN", all.select({"d"}));
}

TEST(ExpressionSet, DrawsARandomMemberOnce) {
  const ExpressionSet random =
      Context().compile_set(select_list("rand() AS r, r - r AS zero, rand() = r AS again"), "");
  const Value values = random.evaluate({});
  EXPECT_EQ(values["zero"], 0.0);
  EXPECT_EQ(values["again"], false);
}

TEST(ExpressionSet, ConvertsOnlyTheInputsOfJson) {
  const ExpressionSet features = order_features();
  const Value values = features.evaluate_json(R"({"unread": [], "qty": 2, "price": 4, "parts": 8})");
  EXPECT_EQ(values.to_json(), R"({"gross":9.0,"tax":1.0,"net":8,"who":null})");
  EXPECT_CONDITION("MALFORMED_RECORD_IN_PARSING", features.evaluate_json(R"({"qty": "two"})"));
  EXPECT_CONDITION("MALFORMED_RECORD_IN_PARSING", features.evaluate_json("{"));
}

TEST(ExpressionSet, EvaluatesTablesAndStreams) {
  Table orders("name STRING, parts INT, qty INT, price INT");
  for (int row = 0; row < 5000; ++row) orders.append({"x", row == 4500 ? 0 : 2, row, 2});
  const auto [values, errors] = order_features().try_evaluate(orders);
  EXPECT_EQ(values.row(4499).to_string(), "{13497.0, 4499.0, 8998, x}");
  EXPECT_EQ(values.row(4500).to_string(), "{NULL, NULL, 9000, x}");
  ASSERT_EQ(errors.size(), 2U);
  EXPECT_EQ(errors[1].row, 4500U);
  ArrowArrayStream stream = orders.to_arrow();
  EXPECT_EQ(order_features().select({"net"}).evaluate(stream).column("net")[4500], 9000);
}

TEST(ExpressionSet, IsSharedByThreads) {
  const ExpressionSet features = order_features();
  const auto work = [&features] {
    for (int qty = 0; qty < 2000; ++qty) EXPECT_EQ(features.evaluate({3, qty, 1, "x", nullptr})["gross"], 6.0 * qty);
  };
  const std::jthread other(work);
  work();
}

TEST(CallLimits, StopOneCallAlone) {
  const std::string slow = "aggregate(sequence(1, n), 0L, (a, x) -> a + size(array_distinct(sequence(0, x))))";
  const Expression expression = Context().compile(slow, "n INT");
  const ExpressionSet set = Context().compile_set({{"slow", slow}}, "n INT");
  const CallLimits late{.deadline = std::chrono::steady_clock::now()};
  EXPECT_CONDITION("LIMIT_EXCEEDED.TIMEOUT", expression.evaluate({1'000'000}, late));
  EXPECT_CONDITION("LIMIT_EXCEEDED.TIMEOUT", set.try_evaluate({1'000'000}, late));
  const CancelToken token;
  token.cancel();
  EXPECT_CONDITION("QUERY_CANCELLED", expression.evaluate({1'000'000}, {.cancel = token}));
  EXPECT_EQ(expression.evaluate({2}), 5);
  EXPECT_EQ(set.evaluate({2})["slow"], 5);
}

}  // namespace
}  // namespace iskra
