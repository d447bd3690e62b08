#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include "condition.h"

namespace iskra {
namespace {

using namespace std::chrono_literals;

constexpr auto mismatch = "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE";

template <class T>
void expect_round_trip(const T& given, std::string_view type, std::string_view text) {
  const Value value = evaluate("x", {{"x", given}});
  EXPECT_EQ(value.type().to_string(), type);
  EXPECT_EQ(Convert<T>::type().to_string(), type);
  EXPECT_EQ(value.to_string(), text);
  EXPECT_TRUE(value.as<T>() == given) << text;
}

TEST(Value, RefusesTimesThatWouldWrapAround) {
  using std::chrono::nanoseconds;
  EXPECT_CONDITION("DATETIME_OVERFLOW", evaluate("TIMESTAMP '9999-12-31'").as<std::chrono::sys_time<nanoseconds>>());
  EXPECT_CONDITION("DATETIME_OVERFLOW", evaluate("INTERVAL 200000 DAYS").as<nanoseconds>());
  EXPECT_CONDITION("DATETIME_OVERFLOW", Value(std::chrono::sys_seconds::max()));
  EXPECT_CONDITION("DATETIME_OVERFLOW", Value(std::chrono::seconds::min()));
}

TEST(Value, HoldsTimesOfDayAndVariants) {
  using Time = std::chrono::hh_mm_ss<std::chrono::microseconds>;
  EXPECT_EQ(evaluate("t + INTERVAL 1 HOUR", {{"t", Time(90min)}}).as<Time>().to_duration(), 150min);
  EXPECT_EQ(evaluate("'1:30'::time(2)").type(), Type::time(2));
  EXPECT_CONDITION("DATETIME_OVERFLOW", Value(Time(24h)));
  EXPECT_EQ(evaluate("v:a", {{"v", Value::variant(R"({"a": [1, 2.50]})")}}).to_string(), "[1,2.5]");
  EXPECT_CONDITION("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", Value::variant("{"));
  EXPECT_CONDITION("DATATYPE_MISMATCH.DATA_DIFF_TYPES", Value::array({Value::variant("1"), Value::binary("1")}));
}

TEST(Value, ConvertsStandardTypesBothWays) {
  constexpr auto day = std::chrono::February / 29 / 2024;
  expect_round_trip(true, "boolean", "true");
  expect_round_trip(std::int8_t{-8}, "tinyint", "-8");
  expect_round_trip(std::uint8_t{200}, "smallint", "200");
  expect_round_trip(4'000'000'000U, "bigint", "4000000000");
  expect_round_trip(1.5F, "float", "1.5");
  expect_round_trip(std::string("a\0é", 4), "string", {"a\0é", 4});
  expect_round_trip(day, "date", "2024-02-29");
  expect_round_trip(std::chrono::sys_days(day) + 90min, "timestamp", "2024-02-29 01:30:00");
  expect_round_trip(std::chrono::local_days(day) + 1us, "timestamp_ntz", "2024-02-29 00:00:00.000001");
  expect_round_trip(std::chrono::months(14), "interval year to month", "INTERVAL '1-2' YEAR TO MONTH");
  expect_round_trip(61s, "interval day to second", "INTERVAL '0 00:01:01' DAY TO SECOND");
  expect_round_trip(std::vector<std::optional<int>>{1, {}}, "array<int>", "[1, NULL]");
  expect_round_trip(std::vector<std::vector<double>>{{}, {0.5}}, "array<array<double>>", "[[], [0.5]]");
  expect_round_trip(std::map<std::string, int>{{"a", 1}, {"b", 2}}, "map<string,int>", "{a -> 1, b -> 2}");
}

TEST(Value, WidensElementsToACommonType) {
  EXPECT_EQ(Value::array({1, nullptr, 2.5}).type().to_string(), "array<double>");
  EXPECT_EQ(Value::array({Value::array({}), Value::array({1})}).to_string(), "[[], [1]]");
  EXPECT_EQ(Value::array({1, Value::decimal("0.25")}).to_string(), "[1.00, 0.25]");
  EXPECT_CONDITION("DATATYPE_MISMATCH.DATA_DIFF_TYPES", Value::array({1, "a"}));
}

TEST(Value, ReadsDecimals) {
  EXPECT_EQ(Value::decimal("-12.50").type().to_string(), "decimal(4,2)");
  EXPECT_EQ(Value::decimal("1E+3").to_string(), "1000");
  EXPECT_EQ(Value::decimal("0.001").as<double>(), 0.001);
  EXPECT_CONDITION("CAST_INVALID_INPUT", Value::decimal("twelve"));
  EXPECT_CONDITION("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", Value::decimal("1E-39"));
}

TEST(Value, ChecksMapKeys) {
  EXPECT_CONDITION("NULL_MAP_KEY", Value::map({{nullptr, 1}}));
  EXPECT_CONDITION("DUPLICATED_MAP_KEY", Value::map({{1, 1}, {1.0, 2}}));
  EXPECT_EQ(Value::map({{"k", 7}})["k"], 7);
  EXPECT_TRUE(Value::map({{"k", 7}})["other"].is_null());
}

TEST(Value, RefusesWhatItDoesNotHold) {
  EXPECT_CONDITION(mismatch, Value(1).as<std::string>());
  EXPECT_CONDITION(mismatch, Value(1.5).as<int>());
  EXPECT_CONDITION(mismatch, Value("1").as<double>());
  EXPECT_CONDITION(mismatch, Value(1).size());
  EXPECT_CONDITION(mismatch, Value::array({1})["field"]);
  EXPECT_CONDITION("NOT_NULL_ASSERT_VIOLATION", Value().as<bool>());
  EXPECT_CONDITION("CAST_OVERFLOW", Value(300).as<std::int8_t>());
  EXPECT_CONDITION("CAST_OVERFLOW", Value(-1).as<std::size_t>());
  EXPECT_CONDITION("CAST_OVERFLOW", Value(~std::uint64_t{0}));
  EXPECT_CONDITION("INVALID_ARRAY_INDEX", Value::array({1})[1]);
  EXPECT_CONDITION("INVALID_ARRAY_INDEX", Value::array({1})[-1]);
  EXPECT_CONDITION("FIELD_NOT_FOUND", Value::structure({{"a", 1}})["b"]);
}

TEST(Value, PartOutlivesItsWhole) {
  const Value part = Value::structure({{"names", Value::array({"first", "second"})}})["NAMES"][1];
  EXPECT_EQ(part.as<std::string_view>(), "second");
}

TEST(Value, ComparesByValue) {
  EXPECT_EQ(Value::array({1, 2}), Value::array({1.0, 2.0}));
  EXPECT_NE(Value::array({1, 2}), Value::array({1}));
  EXPECT_NE(Value(1), Value("1"));
  EXPECT_NE(Value(0), Value());
  EXPECT_EQ(Value(), Value(nullptr));
}

}  // namespace
}  // namespace iskra
