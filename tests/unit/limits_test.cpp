// No text may crash, hang or exhaust the host.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <iskra/iskra.h>
#include <pthread.h>

#include <functional>
#include <string>
#include <thread>

#include "../api/condition.h"

namespace iskra {
namespace {

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i, i + 1);
  return all;
}

std::string nested(std::string_view open, std::string_view middle, std::string_view close, int levels) {
  return repeated(open, levels) + std::string(middle) + repeated(close, levels);
}

/// The first value that the statements give, or the condition of their error. The context must work afterwards.
std::string outcome(const std::string& statements, const Options& options = {}) {
  Context context(options);
  std::string result;
  try {
    result = context.sql(statements).column(0)[0].to_string();
  } catch (const Error& error) {
    result = error.condition();
  }
  options.cancel.reset();
  EXPECT_EQ(context.sql("1 + 1").column(0)[0].to_string(), "2");
  return result;
}

/// The same on a thread with a stack of 1 MiB. Sanitizers and debug builds make frames several times as large.
std::string outcome_on_small_stack(const std::string& statements) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__OPTIMIZE__)
  constexpr std::size_t stack_size = std::size_t{32} << 20;
#else
  constexpr std::size_t stack_size = std::size_t{1} << 20;
#endif
  std::string text = statements;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread{};
  const auto run = [](void* own) -> void* {
    auto& in_and_out = *static_cast<std::string*>(own);
    in_and_out = outcome(in_and_out);
    return nullptr;
  };
  EXPECT_EQ(pthread_create(&thread, &attributes, run, &text), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return text;
}

std::string of_one_row(const std::string& expression) { return "SELECT " + expression + " FROM range(1, 2)"; }

Options with_memory(std::size_t bytes) { return {.limits = {.memory = bytes}}; }

TEST(Limits, NestingOf500WorksOnASmallStackAndMoreIsRefused) {
  struct Shape {
    std::string_view open, middle, close, result;
  };
  for (const Shape& shape : {Shape{"(", "id", ")", "1"}, Shape{"abs(", "id", ")", "1"}, Shape{"(1 * ", "id", ")", "1"},
                             Shape{"- ", "id", "", "1"}, Shape{"CASE WHEN id = 1 THEN ", "id", " END", "1"},
                             Shape{"nullif(1 * ", "id", ", 0)", "1"}, Shape{"CAST(", "id", " AS INT)", "1"}}) {
    SCOPED_TRACE(shape.open);
    EXPECT_EQ(outcome_on_small_stack(of_one_row(nested(shape.open, shape.middle, shape.close, 500))), shape.result);
    EXPECT_EQ(outcome_on_small_stack(of_one_row(nested(shape.open, shape.middle, shape.close, 501))),
              "LIMIT_EXCEEDED.NESTING");
  }
}

TEST(Limits, DeepValuesLambdasTypesAndQueriesWorkOnASmallStack) {
  EXPECT_EQ(outcome_on_small_stack(of_one_row(nested("array(", "id", ")", 500))), nested("[", "1", "]", 500));
  EXPECT_EQ(outcome_on_small_stack(of_one_row(nested("aggregate(array(id), 0L, (a, x{0}) -> x{0} + ", "x0", ")", 249))),
            "250");
  EXPECT_EQ(outcome_on_small_stack(of_one_row(nested("exists(array(id), x{0} -> ", "x0 = id", ")", 249))), "true");
  EXPECT_EQ(outcome_on_small_stack("CAST(NULL AS " + nested("ARRAY<", "INT", ">", 499) + ")"), "NULL");
  EXPECT_EQ(outcome_on_small_stack("CAST(NULL AS " + nested("ARRAY<", "INT", ">", 501) + ")"),
            "LIMIT_EXCEEDED.NESTING");
  EXPECT_EQ(outcome_on_small_stack(nested("SELECT id + 1 AS id FROM (", "SELECT 0 AS id", ")", 499)), "499");
  EXPECT_EQ(outcome_on_small_stack(nested("SELECT * FROM (", "SELECT 0", ")", 501)), "LIMIT_EXCEEDED.NESTING");
}

TEST(Limits, TypesThatDeepenStepByStepAreRefused) {
  EXPECT_EQ(outcome_on_small_stack(of_one_row("id AS a0" + repeated(", array(a{0}) AS a{1}", 20'000))),
            "LIMIT_EXCEEDED.NESTING");
  EXPECT_EQ(outcome(of_one_row("id AS a0" + repeated(", struct(a{0} AS l, a{0} AS r) AS a{1}", 60))),
            "LIMIT_EXCEEDED.FIELDS");
}

TEST(Limits, StatementSize) {
  const std::string largest = "1" + std::string(Limits().statement_size - 3, ' ') + "+0";
  EXPECT_EQ(outcome(largest), "1");
  EXPECT_EQ(outcome(largest + "0"), "LIMIT_EXCEEDED.STATEMENT_SIZE");
}

TEST(Limits, GeneratedSqlIsOrdinaryInput) {
  EXPECT_EQ(outcome_on_small_stack(of_one_row("id" + repeated(" + id", 10'000))), "10001");
  EXPECT_EQ(outcome_on_small_stack(of_one_row("false" + repeated(" OR id + 9998 = {0}", 10'000))), "true");
  EXPECT_EQ(outcome_on_small_stack("SELECT id FROM range(9) WHERE id = 7" + repeated(" AND id <> -{0}", 10'000)), "7");
  EXPECT_EQ(outcome_on_small_stack(of_one_row("CASE" + repeated(" WHEN id + 4998 = {0} THEN 'v{0}'", 5'000) + " END")),
            "v4999");
  EXPECT_EQ(outcome_on_small_stack(of_one_row("id + 99998 IN (" + repeated("{0}, ", 100'000) + "-1)")), "true");
  EXPECT_EQ(outcome_on_small_stack("SELECT count(*) FROM VALUES " + repeated("({0}, 'a'), ", 49'999) + "(0, 'b')"),
            "50000");
}

TEST(Limits, ExponentialExpansionIsRefused) {
  const std::string functions = "CREATE TEMP FUNCTION f0(x BIGINT) RETURN x + 1;" +
                                repeated("CREATE TEMP FUNCTION f{1}(x BIGINT) RETURN f{0}(x) + f{0}(x);", 40);
  EXPECT_TRUE(outcome(functions + of_one_row("f40(id)")).starts_with("LIMIT_EXCEEDED"));
  const std::string views =
      "CREATE TEMP VIEW v0 AS SELECT 1;" + repeated("CREATE TEMP VIEW v{1} AS TABLE v{0} UNION ALL TABLE v{0};", 40);
  EXPECT_TRUE(outcome(views + "SELECT count(*) FROM v40").starts_with("LIMIT_EXCEEDED"));
}

TEST(Limits, DeepJsonIsBounded) {
  EXPECT_EQ(outcome("json_array_length(repeat('[', 1000000) || repeat(']', 1000000))"), "NULL");
}

TEST(Limits, MemoryIsCheckedBeforeItIsTaken) {
  EXPECT_EQ(outcome("size(sequence(1L, 2000000000L))"), "LIMIT_EXCEEDED.MEMORY");
  EXPECT_EQ(outcome(of_one_row("try_element_at(sequence(id, 2000000000L), 1)")), "LIMIT_EXCEEDED.MEMORY");
  EXPECT_EQ(outcome(of_one_row("try_cast(repeat('abc', 2000000000) AS INT)")), "LIMIT_EXCEEDED.MEMORY");
  EXPECT_EQ(outcome(of_one_row("if(id = 2, size(sequence(1L, 2000000000L)), 0)")), "0");
  EXPECT_EQ(outcome("size(sequence(1L, 1000000L))", with_memory(8'300'000)), "1000000");
  EXPECT_EQ(outcome("size(sequence(1L, 1000000L))", with_memory(7'900'000)), "LIMIT_EXCEEDED.MEMORY");
}

TEST(Limits, OnlyASingleRowCanPassTheMemoryLimit) {
  EXPECT_EQ(outcome("SELECT max(size(sequence(1L, 100000 + id))) FROM range(2000)", with_memory(4 << 20)), "101999");
}

TEST(Limits, AValueCountsAtItsExpandedSize) {
  const std::string square = "transform(sequence(id, 100000), x -> sequence(id, 100000))";
  EXPECT_EQ(outcome("array_repeat(array_repeat(1, 100000), 100000)"), "LIMIT_EXCEEDED.MEMORY");
  for (const std::string_view use : {"{}", "string({})", "to_json({})", "hash({})", "size(array_distinct({}))"}) {
    EXPECT_EQ(outcome(of_one_row(fmt::format(fmt::runtime(use), square))), "LIMIT_EXCEEDED.MEMORY") << use;
  }
}

TEST(Limits, TextThatNamesAndOptionsMultiplyCounts) {
  const Options options{.limits = {.memory = 16 << 20}};
  for (const std::string& text : std::initializer_list<std::string>{
           "to_json(array_repeat(struct(1 AS " + std::string(100'000, 'x') + "), 100000))",
           "to_json(array_repeat(now(), 100000), map('timestampFormat', repeat('-', 100000)))",
           "to_csv(struct(array_repeat(int(NULL), 100000)), map('nullValue', repeat('-', 100000)))"}) {
    EXPECT_EQ(outcome(text, options), "LIMIT_EXCEEDED.MEMORY");
  }
}

TEST(Limits, PatternsAndRecordsAreBounded) {
  for (const std::string_view text :
       {"'a' LIKE repeat('_', {})", "get_json_object('1', repeat('$', {}))", "try_to_timestamp('', repeat('-', {}))",
        "format_string(repeat('-', {}))", "format_number(1, repeat('#', {}))"}) {
    const auto of_size = [text](int size) { return outcome("isnull(" + fmt::format(fmt::runtime(text), size) + ")"); };
    EXPECT_FALSE(of_size(1 << 20).starts_with("LIMIT_EXCEEDED")) << text;
    EXPECT_EQ(of_size((1 << 20) + 1), "LIMIT_EXCEEDED.PATTERN") << text;
  }
  EXPECT_EQ(outcome("from_csv(concat('7', repeat(',', 999999)), 'a INT').a"), "7");
  EXPECT_EQ(outcome("from_csv(concat('7', repeat(',', 1000000)), 'a INT').a"), "LIMIT_EXCEEDED.COLUMNS");
}

TEST(Limits, NestedLambdasTakeLinearMemory) {
  const std::string doubles = "size(filter(a, x -> exists(a, y -> y = 2 * x)))";
  EXPECT_EQ(
      outcome("SELECT " + doubles + " FROM (SELECT sequence(id, 3000) AS a FROM range(1, 2))", with_memory(4 << 20)),
      "1500");
  EXPECT_EQ(outcome(of_one_row("transform(sequence(id, 3000), x -> size(sequence(1 div (x - 2999), x)))")),
            "DIVIDE_BY_ZERO");
}

TEST(Limits, AFoldRecyclesItsMemory) {
  EXPECT_EQ(outcome(of_one_row("aggregate(sequence(id, 200000), '', (text, x) -> right(text || x, 8))"),
                    with_memory(12 << 20)),
            "99200000");
}

constexpr std::string_view endless =
    "SELECT max(aggregate(sequence(id, id + 99999), 0L, (a, x) -> (a * 3 + x) % 7)) FROM range(1000000000)";

TEST(Limits, Timeout) {
  EXPECT_EQ(outcome(std::string(endless), {.limits = {.timeout = std::chrono::milliseconds(200)}}),
            "LIMIT_EXCEEDED.TIMEOUT");
}

TEST(Limits, Cancellation) {
  const Options options;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    options.cancel.cancel();
  });
  EXPECT_EQ(outcome(std::string(endless), options), "QUERY_CANCELLED");
}

TEST(Limits, CancellationStopsWorkOnOneLongValue) {
  const Options options;
  Context context(options);
  context.define("cancel", [&options] {
    options.cancel.cancel();
    return 0;
  });
  const auto condition_after_cancel = [&](std::string_view work) {
    options.cancel.reset();
    const Expression expression = context.compile(fmt::format(
        "transform(array(struct(concat('[', repeat('1,', 200000), '2]') AS s, sequence(200000, 1) AS a, cancel())), "
        "v -> isnull({}))",
        work));
    return testing::condition_of([&] { return expression.evaluate(); });
  };
  // Nothing but the work itself looks at the token.
  ASSERT_EQ(condition_after_cancel("size(v.a)"), "none");
  for (const std::string_view work :
       {"array_distinct(v.a)", "sort_array(v.a)", "shuffle(v.a)", "string(v.a)", "to_json(v.a)", "hash(v.a)",
        "from_json(v.s, 'ARRAY<INT>')", "json_array_length(v.s)", "replace(v.s, ',', ';')", "translate(v.s, '1', 'ż')",
        "mask(v.s)", "reverse(v.s)", "hex(v.s)", "md5(v.s)", "split(v.s, ',')", "btrim(v.s, '[1,')"}) {
    EXPECT_EQ(condition_after_cancel(work), "QUERY_CANCELLED") << work;
  }
}

TEST(Limits, FilesAreClosedUnlessAllowed) {
  EXPECT_EQ(outcome("SELECT * FROM csv.`/etc/hosts`"), "FILE_ACCESS_DENIED");
}

}  // namespace
}  // namespace iskra
