#include <gtest/gtest.h>
#include <iskra/iskra_c.h>

#include <array>
#include <memory>
#include <string>

namespace {

/// A handle that is freed at the end of its scope.
template <class T, void (*Free)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Free(handle_); }

  T** out() { return &handle_; }
  [[nodiscard]] T* get() const { return handle_; }

 private:
  T* handle_ = nullptr;
};

using OwnedValue = Owned<iskra_value, iskra_value_free>;
using OwnedExpression = Owned<iskra_expression, iskra_expression_free>;

/// The error's condition, or "" for none.
std::string outcome(iskra_error* error) {
  std::string condition = iskra_error_condition(error);
  iskra_error_free(error);
  return condition;
}

std::string json_of(const OwnedValue& value) {
  Owned<char, iskra_text_free> text;
  EXPECT_EQ(outcome(iskra_value_to_json(value.get(), text.out())), "");
  return text.get() == nullptr ? "" : text.get();
}

class CApi : public ::testing::Test {
 protected:
  CApi() {
    const std::array options{"mode=ansi", "var.two=2"};
    EXPECT_EQ(outcome(iskra_context_new(options.data(), options.size(), context.out())), "");
  }

  /// The rows as JSON, or the error's condition.
  std::string sql(const char* statements, const iskra_call* call = nullptr) {
    OwnedValue rows;
    const std::string condition = outcome(iskra_context_sql(context.get(), statements, nullptr, call, rows.out()));
    return condition.empty() ? json_of(rows) : condition;
  }

  Owned<iskra_context, iskra_context_free> context;
};

TEST_F(CApi, EvaluatesARowWithParameters) {
  OwnedValue parameters;
  OwnedValue list;
  ASSERT_EQ(outcome(iskra_value_from_json("STRUCT<step: INT>", R"({"step": 10})", parameters.out())), "");
  ASSERT_EQ(outcome(iskra_value_from_json("ARRAY<INT>", "[1, null]", list.out())), "");
  OwnedExpression stepped;
  ASSERT_EQ(outcome(iskra_expression_compile(context.get(), "transform(a, x -> x + :step)", "a ARRAY<INT>",
                                             parameters.get(), stepped.out())),
            "");
  const std::array<const iskra_value*, 1> row{list.get()};
  OwnedValue result;
  ASSERT_EQ(outcome(iskra_expression_evaluate(stepped.get(), row.data(), 1, nullptr, result.out())), "");
  EXPECT_EQ(json_of(result), "[11,null]");

  OwnedValue first;
  std::int64_t number = 0;
  ASSERT_EQ(outcome(iskra_value_at(result.get(), 0, first.out())), "");
  EXPECT_EQ(outcome(iskra_value_as_integer(first.get(), &number)), "");
  EXPECT_EQ(number, 11);
  OwnedValue third;
  EXPECT_NE(outcome(iskra_value_at(result.get(), 2, third.out())), "");
  EXPECT_EQ(third.get(), nullptr);
}

TEST_F(CApi, RunsStatementsWithTheOptions) {
  EXPECT_EQ(sql("CREATE TABLE t AS SELECT id FROM range(${two}); TABLE t"), R"([{"id":0},{"id":1}])");
  EXPECT_EQ(sql("SELECT array(1)[1]"), "INVALID_ARRAY_INDEX");
  const char* const unknown = "colour=red";
  Owned<iskra_context, iskra_context_free> other;
  EXPECT_NE(outcome(iskra_context_new(&unknown, 1, other.out())), "");
}

TEST_F(CApi, PassesArrowStreams) {
  ArrowArrayStream rows;
  ASSERT_EQ(outcome(iskra_context_stream(context.get(), "SELECT id FROM range(3)", nullptr, nullptr, &rows)), "");
  Owned<iskra_set, iskra_set_free> set;
  ASSERT_EQ(outcome(iskra_set_compile_list(context.get(), "6 div id AS q", "id BIGINT", nullptr, set.out())), "");
  ArrowArrayStream results;
  OwnedValue errors;
  ASSERT_EQ(outcome(iskra_set_evaluate_stream(set.get(), &rows, nullptr, &results, errors.out())), "");
  ASSERT_EQ(outcome(iskra_context_add_table(context.get(), "results", &results)), "");
  EXPECT_EQ(sql("TABLE results"), R"([{"q":null},{"q":6},{"q":3}])");
  EXPECT_TRUE(json_of(errors).starts_with(R"([{"name":"q","row":0,"condition":"DIVIDE_BY_ZERO")")) << json_of(errors);
}

TEST_F(CApi, CallsAndReleasesAHostFunction) {
  const iskra_function halve = [](void*, const iskra_value* const* arguments, std::size_t, iskra_value** out) {
    std::int64_t number = 0;
    if (iskra_error* error = iskra_value_as_integer(arguments[0], &number)) return error;
    return number % 2 == 0 ? iskra_value_integer(number / 2, out) : iskra_error_new("odd");
  };
  const auto release = [](void* data) { ++*static_cast<int*>(data); };
  int releases = 0;
  ASSERT_EQ(outcome(iskra_context_define(context.get(), "halve", "n INT", "INT", 1, halve, &releases, release)), "");
  EXPECT_EQ(sql("SELECT halve(8) AS h"), R"([{"h":4}])");
  EXPECT_EQ(sql("SELECT halve(7)"), "FAILED_EXECUTE_UDF");
  EXPECT_NE(outcome(iskra_context_define(context.get(), "bad", "n", "INT", 1, halve, &releases, release)), "");
  EXPECT_EQ(releases, 1);
  iskra_context_free(context.get());
  *context.out() = nullptr;
  EXPECT_EQ(releases, 2);
}

TEST_F(CApi, CancelsOneCall) {
  Owned<iskra_call, iskra_call_free> call;
  ASSERT_EQ(outcome(iskra_call_new(0, call.out())), "");
  ASSERT_EQ(outcome(iskra_call_cancel(call.get())), "");
  EXPECT_EQ(sql("SELECT sum(id) FROM range(100000000000)", call.get()), "QUERY_CANCELLED");
  EXPECT_EQ(sql("SELECT 1 AS n"), R"([{"n":1}])");
}

TEST_F(CApi, RefusesNullHandles) {
  OwnedValue value;
  OwnedExpression expression;
  int flag = 0;
  EXPECT_NE(outcome(iskra_value_is_null(nullptr, &flag)), "");
  EXPECT_NE(outcome(iskra_value_null(nullptr)), "");
  EXPECT_NE(outcome(iskra_context_sql(nullptr, "1", nullptr, nullptr, value.out())), "");
  EXPECT_NE(outcome(iskra_context_sql(context.get(), nullptr, nullptr, nullptr, value.out())), "");
  EXPECT_NE(outcome(iskra_context_add_table(context.get(), "t", nullptr)), "");
  EXPECT_NE(outcome(iskra_expression_evaluate(nullptr, nullptr, 0, nullptr, value.out())), "");
  EXPECT_NE(outcome(iskra_set_evaluate_json(nullptr, "{}", 2, nullptr, value.out(), nullptr)), "");
  EXPECT_NE(outcome(iskra_call_cancel(nullptr)), "");
  ASSERT_EQ(outcome(iskra_expression_compile(context.get(), "n", "n INT", nullptr, expression.out())), "");
  const iskra_value* const missing = nullptr;
  EXPECT_NE(outcome(iskra_expression_evaluate(expression.get(), &missing, 1, nullptr, value.out())), "");
  EXPECT_NE(outcome(iskra_expression_evaluate(expression.get(), nullptr, 1, nullptr, value.out())), "");
}

}  // namespace
