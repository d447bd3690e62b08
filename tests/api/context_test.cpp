#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include <stdexcept>

#include "condition.h"

namespace iskra {
namespace {

Value first_value(const Table& table) { return table.column(0)[0]; }

TEST(Context, RunsScriptsWithParameters) {
  Context context;
  const Table result = context.sql("CREATE TABLE t AS SELECT :text AS s; SELECT s FROM t;", {{"text", "'; DROP"}});
  EXPECT_EQ(first_value(result), "'; DROP");
  EXPECT_CONDITION("PARSE_EMPTY_STATEMENT", context.sql("-- nothing"));
}

TEST(Context, TakesASnapshotOfATable) {
  Context context;
  Table table("id INT");
  table.append({1});
  context.add_table("t", table);
  table.append({2});
  EXPECT_EQ(first_value(context.sql("SELECT count(*) FROM t")), 1);
}

TEST(Context, CompilesWithItsSettings) {
  Context context({.time_zone = "Asia/Tokyo"});
  const Expression strict = context.compile("1 / n", "n INT");
  context.sql("SET spark.sql.ansi.enabled=false; CREATE TEMPORARY FUNCTION half(x INT) RETURN x / 2");
  EXPECT_CONDITION("DIVIDE_BY_ZERO", strict.evaluate({0}));
  EXPECT_TRUE(context.compile("half(1) / n", "n INT").evaluate({0}).is_null());
  EXPECT_EQ(context.compile("hour(t)", "t TIMESTAMP").evaluate({std::chrono::sys_seconds()}), 9);
  EXPECT_EQ(context.compile("hour(t)", "t TIMESTAMP").evaluate({std::chrono::local_seconds()}), 0);
}

TEST(Context, BoundsAResultButNotAStream) {
  Context context({.limits = {.memory = 1 << 20}});
  EXPECT_CONDITION("LIMIT_EXCEEDED.MEMORY", context.sql("SELECT * FROM range(500000)"));
  ArrowArrayStream stream = context.stream("SELECT * FROM range(500000)");
  EXPECT_EQ(Table::from_arrow(stream).size(), 500'000U);
}

TEST(HostFunction, SeesNullsOnlyWhereItAsks) {
  Context context;
  context.define("shout", [](const std::string& text) { return text + '!'; });
  context.define("or_zero", [](std::optional<std::int64_t> n) { return n.value_or(0); });
  EXPECT_EQ(context.compile("transform(array('a', NULL), s -> SHOUT(s))").evaluate().to_string(), "[a!, NULL]");
  EXPECT_EQ(context.compile("transform(array(1, NULL), n -> or_zero(n))").evaluate().to_string(), "[1, 0]");
  EXPECT_CONDITION("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", context.compile("shout()"));
}

TEST(HostFunction, MayKeepItsArguments) {
  Context context;
  std::vector<Value> kept;
  context.define("keep", {"s STRUCT<a: STRING>", "INT"},
                 [&kept](const Value& value) { return kept.emplace_back(value).size(); });
  context.sql("SELECT keep(named_struct('a', repeat('x', int(id)))) FROM range(3)");
  ASSERT_EQ(kept.size(), 3U);
  EXPECT_EQ(kept[2]["a"], "xx");
  EXPECT_CONDITION("WRONG_NUM_ARGS", context.define("f", {"", "INT"}, [](int n) { return n; }));
}

TEST(HostFunction, IsFoldedOnlyIfPure) {
  Context context;
  int calls = 0;
  context.define("impure", [&calls] { return ++calls; });
  context.define("pure", [&calls] { return ++calls; }, Purity::pure);
  EXPECT_EQ(context.compile("transform(array(0, 0), x -> impure())").evaluate().to_string(), "[1, 2]");
  EXPECT_EQ(context.compile("transform(array(0, 0), x -> pure())").evaluate().to_string(), "[3, 3]");
  EXPECT_EQ(first_value(context.sql("SELECT sum(impure()) FROM range(2)")), 4 + 5);
}

TEST(HostFunction, MayCallTheLibrary) {
  Context context;
  const Expression inner = context.compile("array_join(array_repeat(s, 2), '+')", "s STRING");
  context.define("twice", [&inner](std::string_view text) { return inner.evaluate({text}).as<std::string>(); });
  const Expression outer = context.compile("transform(a, s -> upper(s) || twice(s))", "a ARRAY<STRING>");
  EXPECT_EQ(outer.evaluate({Value::array({"a", "b"})}).to_string(), "[Aa+a, Bb+b]");
}

TEST(HostFunction, FailsItsRow) {
  Context context;
  context.define("picky", [](int n) { return n > 0 ? n : throw std::invalid_argument("not positive"); });
  context.define("liar", {"", "INT"}, [] { return Value("text"); });
  const Expression picky = context.compile("picky(n)", "n INT");
  EXPECT_CONDITION("FAILED_EXECUTE_UDF", picky.evaluate({0}));
  EXPECT_EQ(picky.evaluate({1}), 1);
  EXPECT_CONDITION("FAILED_EXECUTE_UDF", context.compile("liar()").evaluate());
}

}  // namespace
}  // namespace iskra
