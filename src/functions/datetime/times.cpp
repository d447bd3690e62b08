// Times of day.
#include <algorithm>
#include <array>

#include "expr/scalar.h"
#include "functions/datetime/arguments.h"
#include "functions/datetime/operators.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

std::optional<std::int64_t> unit_size(Call& call, std::string_view name) {
  constexpr auto units = std::to_array<std::pair<std::string_view, std::int64_t>>({{"hour", micros_per_hour},
                                                                                   {"minute", micros_per_minute},
                                                                                   {"second", micros_per_second},
                                                                                   {"millisecond", micros_per_milli},
                                                                                   {"microsecond", 1}});
  for (const auto& [known, size] : units) {
    if (same_name(name, known)) return size;
  }
  return call.fail("INVALID_PARAMETER_VALUE.TIME_UNIT", "{} is not HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND.",
                   excerpt(name));
}

NodePtr bind_current_time(Binding& binding) {
  binding.expect(0, Kind::int32);
  const Cell digits = binding.expect_constant(0);
  if (digits.is_null()) binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_NULL", "The precision cannot be NULL.");
  if (digits.as<std::int32_t>() < 0 || digits.as<std::int32_t>() > Type(Kind::time).precision()) {
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The precision lies between 0 and 6.");
  }
  const Type type = Type::time(digits.as<std::int32_t>());
  return binding.cast(apply(binding, scalar([zone = binding.settings().zone](Call& call) {
                              return Time{zone->to_wall_clock({call.context().now()}).micros};
                            })),
                      type);
}

NodePtr bind_make_time(Binding& binding) {
  binding.expect(2, Type::decimal(16, 6));
  return apply(
      binding, scalar([](Call& call, std::int32_t hour, std::int32_t minute, Int128 micros) -> std::optional<Time> {
        if (hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && micros >= 0 && micros < micros_per_minute) {
          return Time{hour * micros_per_hour + minute * micros_per_minute + static_cast<std::int64_t>(micros)};
        }
        return call.fail("DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION",
                         "There is no time with the hour {}, the minute {} and the second {}.", hour, minute,
                         to_double({micros, 6}));
      }));
}

NodePtr bind_time_trunc(Binding& binding) {
  const Type type = expect_time(binding, 1);
  return apply(binding, scalar([](Call& call, std::string_view unit, Time time) {
                 const auto size = unit_size(call, unit);
                 return Time{time.micros - time.micros % size.value_or(1)};
               }),
               type);
}

NodePtr bind_time_diff(Binding& binding) {
  expect_time(binding, 1);
  expect_time(binding, 2);
  return apply(binding, scalar([](Call& call, std::string_view unit, Time start, Time end) {
                 return (end.micros - start.micros) / unit_size(call, unit).value_or(1);
               }));
}

}  // namespace

NodePtr bind_time_operator(Binding& binding, bool subtracts) {
  if (!subtracts && !binding.type(0).is(Kind::time)) std::swap(binding.arguments[0], binding.arguments[1]);
  const Type other = binding.type(1);
  const bool shifts =
      binding.type(0).is(Kind::time) && (other.is(Kind::day_time) || (!subtracts && other.is(Kind::null)));
  if (!shifts && !subtracts) return nullptr;
  if (!binding.name().starts_with("try_")) {
    binding.display =
        fmt::format("{} {} {}", binding.arguments[0].display, subtracts ? '-' : '+', binding.arguments[1].display);
  }
  if (!shifts) {
    return apply(binding, scalar([](Time end, Time start) { return DayTime{end.micros - start.micros}; }),
                 Type::interval(IntervalUnit::hour, IntervalUnit::second));
  }
  const bool has_seconds = other.is(Kind::null) || other.last_unit() == IntervalUnit::second;
  return apply(binding, scalar([subtracts](Call& call, Time start, DayTime by) -> std::optional<Time> {
                 const Int128 micros = start.micros + (subtracts ? -Int128{by.micros} : Int128{by.micros});
                 if (micros >= 0 && micros < micros_per_day) return Time{static_cast<std::int64_t>(micros)};
                 return call.fail("DATETIME_OVERFLOW", "A TIME cannot move past midnight.");
               }),
               has_seconds ? Kind::time : binding.type(0));
}

void define_times(FunctionRegistry& registry) {
  registry.define("current_time", "The time of day at which the statement began, in the session's zone.")
      .parameters("precision = 6")
      .example("typeof(current_time(3))", "time(3)")
      .volatility(Volatility::per_run)
      .bind(bind_current_time);
  registry.define("make_time", "The time of day with these parts.")
      .parameters("hour, minute, second")
      .example("make_time(7, 5, 1.25)", "07:05:01.25")
      .bind(bind_make_time);
  registry.define("time_trunc", "A TIME cut to its HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND.")
      .parameters("unit, time")
      .example("time_trunc('minute', TIME '07:05:59')", "07:05:00")
      .bind(bind_time_trunc);
  registry.define("time_diff", "The whole units, as of `time_trunc`, from one TIME to another.")
      .parameters("unit, start, end")
      .example("time_diff('hour', TIME '07:30', TIME '10:00')", "2")
      .bind(bind_time_diff);
}

}  // namespace iskra::inline functions
