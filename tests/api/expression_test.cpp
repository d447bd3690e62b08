#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include <thread>

#include "condition.h"

namespace iskra {
namespace {

TEST(Expression, OwnsWhatItNeeds) {
  const Expression pair = Context().compile("array(s, upper(s))", "s STRING");
  const Value first = pair.evaluate({"kept after the next call"});
  EXPECT_EQ(pair.evaluate({"x"}).to_string(), "[x, X]");
  EXPECT_EQ(first.to_string(), "[kept after the next call, KEPT AFTER THE NEXT CALL]");
}

TEST(Expression, CopiesResultsThatAreViews) {
  const Value nested = Value::array({Value::array({"a", "b"}), nullptr, Value::array({"c"})});
  EXPECT_EQ(evaluate("reverse(x)", {{"x", nested}}).to_string(), "[[c], NULL, [a, b]]");
  EXPECT_EQ(evaluate("array_repeat(x, 2)", {{"x", nested[2]}}).to_string(), "[[c], [c]]");
}

TEST(Expression, ConvertsARowToTheSchema) {
  const Expression show = Context().compile("struct(n, s)", "n DECIMAL(5,2), s STRUCT<a: BIGINT, b: ARRAY<DOUBLE>>");
  EXPECT_EQ(show.evaluate({3, Value::structure({{"b", Value::array({1})}})}).to_string(), "{3.00, {NULL, [1.0]}}");
  EXPECT_CONDITION("NUM_COLUMNS_MISMATCH", show.evaluate({3}));
  EXPECT_CONDITION("NUMERIC_VALUE_OUT_OF_RANGE", show.evaluate({1000, nullptr}));
  EXPECT_CONDITION("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", show.evaluate({"3", nullptr}));
  EXPECT_CONDITION("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", show.evaluate({3, Value::structure({{"c", 1}})}));
}

TEST(Expression, NeedsOnlyItsInputsByName) {
  const Expression sum = Context().compile("c + :step * a", "a INT, b INT, c INT", {{"step", 10}});
  EXPECT_EQ(sum.inputs(), schema_from_sql("a INT, c INT"));
  EXPECT_EQ(sum.evaluate_by_name({{"C", 1}, {"a", 2}}), 21);
  EXPECT_CONDITION("UNRESOLVED_COLUMN", sum.evaluate_by_name({{"a", 2}}));
}

TEST(Expression, RefusesWhatNeedsAQuery) {
  EXPECT_CONDITION("UNSUPPORTED_GENERATOR", Context().compile("explode(array(1))"));
  EXPECT_CONDITION("UNSUPPORTED_EXPR_FOR_OPERATOR", Context().compile("max(1)"));
}

TEST(Expression, ReportsFailingRows) {
  Table table("unused STRING, n BIGINT");
  for (int n = 0; n < 10'000; ++n) table.append({nullptr, n % 5000 - 1});
  const Expression inverse = Context().compile("100 div n", "n INT");
  EXPECT_CONDITION("DIVIDE_BY_ZERO", inverse.evaluate(table));
  const auto [values, errors] = inverse.try_evaluate(table);
  ASSERT_EQ(errors.size(), 2U);
  EXPECT_EQ(errors[1].row, 5001U);
  EXPECT_TRUE(errors[1].error.message().ends_with("(row 5001)"));
  EXPECT_TRUE(values[5001].is_null());
  EXPECT_EQ(values[5003], 50);
}

TEST(Expression, SplitsABatchThatPassesTheMemoryLimit) {
  const Context small({.limits = {.memory = 4 << 20}});
  Table table("n INT");
  for (int row = 0; row < 200; ++row) table.append({50'000 + row});
  const Expression last = small.compile("array_max(sequence(1, n))", "n INT");
  EXPECT_EQ(last.evaluate(table)[199], 50'199);
  EXPECT_CONDITION("LIMIT_EXCEEDED.MEMORY", last.evaluate({5'000'000}));
  EXPECT_CONDITION("LIMIT_EXCEEDED.MEMORY", small.compile("sequence(1, n)", "n INT").evaluate(table));
  EXPECT_CONDITION("LIMIT_EXCEEDED.MEMORY", small.compile("array_repeat(sequence(1, n), n)", "n INT").evaluate({9000}));
  EXPECT_EQ(last.evaluate({3}), 3);
}

TEST(Expression, WorksAgainAfterCancellation) {
  const CancelToken token;
  const Expression next = Context({.cancel = token}).compile("n + 1", "n INT");
  token.cancel();
  EXPECT_CONDITION("QUERY_CANCELLED", next.evaluate({1}));
  token.reset();
  EXPECT_EQ(next.evaluate({1}), 2);
}

TEST(Expression, GoesOnWithItsRandomSequence) {
  const Expression random = Context().compile("rand(7)");
  const Value first = random.evaluate();
  EXPECT_NE(random.evaluate(), first);
  EXPECT_EQ(evaluate("rand(7)"), first);
}

TEST(Expression, IsSharedAndCompiledByThreads) {
  const Context context;
  const Expression shared = context.compile("regexp_extract_all(concat('é', n), '([0-9])')", "n INT");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int n = 100; n < 400; ++n) {
        EXPECT_EQ(shared.evaluate({n})[2], std::to_string(n % 10));
        EXPECT_EQ(context.compile("1 + " + std::to_string(n)).evaluate(), n + 1);
      }
    });
  }
}

}  // namespace
}  // namespace iskra
