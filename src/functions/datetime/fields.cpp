// The parts of dates, timestamps and intervals.
#include <algorithm>
#include <array>

#include "base/names.h"
#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/cast.h"
#include "functions/datetime/arguments.h"
#include "types/datetime_pattern.h"
#include "types/interval_text.h"

namespace iskra::inline functions {
namespace {

/// An ISO week belongs to the year of its Thursday.
Date thursday_of(Date date) { return {static_cast<std::int32_t>(std::int64_t{date.days} + 3 - weekday(date))}; }

std::int32_t year_of(Date date) { return to_civil(date).year; }
std::int32_t quarter_of(Date date) { return (to_civil(date).month + 2) / 3; }
std::int32_t month_of(Date date) { return to_civil(date).month; }
std::int32_t day_of(Date date) { return to_civil(date).day; }
std::int32_t week_of(Date date) { return (day_of_year(thursday_of(date)) + 6) / 7; }
std::int32_t year_of_week(Date date) { return year_of(thursday_of(date)); }
std::int32_t day_from_sunday(Date date) { return (weekday(date) + 1) % 7 + 1; }
std::int32_t day_from_monday(Date date) { return weekday(date) + 1; }

template <std::int32_t (*part)(Date)>
NodePtr bind_date_part(Binding& binding) {
  return apply(binding, dense([](Date date) { return part(date); }));
}

/// The `unit`s since the last whole `cycle`.
template <class Result, std::int64_t unit, std::int64_t cycle>
NodePtr bind_time_part(Binding& binding) {
  // A TIME has the bits of that time on the first day of 1970.
  const ZonePtr zone =
      binding.type(0).is(Kind::time) ? TimeZone::utc() : zone_for(binding, expect_timestamp(binding, 0));
  return apply_to_bits(binding, scalar([zone](Timestamp time) {
                         return static_cast<Result>(zone->to_wall_clock(time).micros % cycle / unit);
                       }),
                       std::is_same_v<Result, Int128> ? Type::decimal(8, 6) : Kind::int32);
}

constexpr auto bind_hour = bind_time_part<std::int32_t, micros_per_hour, micros_per_day>;
constexpr auto bind_minute = bind_time_part<std::int32_t, micros_per_minute, micros_per_hour>;

struct Extractable {
  std::string_view names;
  NodePtr (*bind)(Binding&);
  std::optional<IntervalUnit> unit = {};
};

constexpr auto extractables = std::to_array<Extractable>({
    {" YEAR Y YEARS YR YRS ", bind_date_part<year_of>, IntervalUnit::year},
    {" YEAROFWEEK ", bind_date_part<year_of_week>},
    {" QUARTER QTR ", bind_date_part<quarter_of>},
    {" MONTH MON MONS MONTHS ", bind_date_part<month_of>, IntervalUnit::month},
    {" WEEK W WEEKS ", bind_date_part<week_of>},
    {" DAY D DAYS ", bind_date_part<day_of>, IntervalUnit::day},
    {" DAYOFWEEK DOW ", bind_date_part<day_from_sunday>},
    {" DAYOFWEEK_ISO DOW_ISO ", bind_date_part<day_from_monday>},
    {" DOY ", bind_date_part<day_of_year>},
    {" HOUR H HOURS HR HRS ", bind_hour, IntervalUnit::hour},
    {" MINUTE M MIN MINS MINUTES ", bind_minute, IntervalUnit::minute},
    {" SECOND S SEC SECONDS SECS ", bind_time_part<Int128, 1, micros_per_minute>, IntervalUnit::second},
});

/// The seconds come as microseconds.
std::int64_t part_of(Interval interval, IntervalUnit unit) {
  // clang-format off
  switch (unit) {
    case IntervalUnit::year: return interval.months / 12;
    case IntervalUnit::month: return interval.months % 12;
    case IntervalUnit::day: return interval.days + interval.micros / micros_per_day;
    case IntervalUnit::hour: return interval.micros / micros_per_hour % 24;
    case IntervalUnit::minute: return interval.micros / micros_per_minute % 60;
    default: return interval.micros % micros_per_minute;
  }
  // clang-format on
}

NodePtr bind_interval_part(Binding& binding, IntervalUnit unit) {
  const NodePtr part = apply(
      binding, scalar([unit](Call& call, Cell value) { return part_of(as_interval(value, call.type(0)), unit); }));
  if (unit == IntervalUnit::second) return retype(binding.cast(part, Type::decimal(8, 0)), Type::decimal(8, 6));
  return binding.cast(part, unit == IntervalUnit::year || unit == IntervalUnit::day ? Kind::int32 : Kind::int8);
}

NodePtr bind_extract(Binding& binding) {
  if (binding.name() != "date_part") {
    binding.display =
        fmt::format("{}({} FROM {})", binding.name(), binding.arguments[0].display, binding.arguments[1].display);
  }
  const Cell written = binding.expect_constant(0, "NON_FOLDABLE_ARGUMENT");
  if (written.is_null()) return make_null(Kind::float64);
  if (!binding.type(0).is(Kind::string))
    binding.refuse("NON_FOLDABLE_ARGUMENT", "The field must be a constant string.");
  const auto name = written.as<std::string_view>();
  binding.consume(0);
  const Type source = binding.type(0);
  const auto* field =
      std::ranges::find_if(extractables, [&](const Extractable& known) { return lists(known.names, name); });
  if (field != extractables.end() && (!source.is(Kind::time) || field->unit >= IntervalUnit::hour)) {
    if (!source.is_ansi_interval() && !source.is(Kind::interval)) return field->bind(binding);
    if (field->unit &&
        (source.is(Kind::interval) || (field->unit >= source.first_unit() && field->unit <= source.last_unit()))) {
      return bind_interval_part(binding, *field->unit);
    }
  }
  binding.refuse("INVALID_EXTRACT_FIELD", fmt::format("{} has no field {}.", source.to_sql(), excerpt(name)));
}

struct FieldFunction {
  std::string_view name;
  std::string_view description;
  Function::Example example;
  NodePtr (*bind)(Binding&);
};

constexpr auto field_functions = std::to_array<FieldFunction>({
    {"year", "A date's year.", {"year('2024-02-29')", "2024"}, bind_date_part<year_of>},
    {"quarter", "A date's quarter, from 1 to 4.", {"quarter('2024-10-01')", "4"}, bind_date_part<quarter_of>},
    {"month", "A date's month, from 1 to 12.", {"month('2024-02-29')", "2"}, bind_date_part<month_of>},
    {"day", "A date's day of the month.", {"day('2024-02-29')", "29"}, bind_date_part<day_of>},
    {"dayofmonth", "The same as `day`.", {"dayofmonth('2024-03-05')", "5"}, bind_date_part<day_of>},
    {"dayofyear", "A date's day of the year, from 1.", {"dayofyear('2024-12-31')", "366"}, bind_date_part<day_of_year>},
    {"dayofweek", "1 for Sunday to 7 for Saturday.", {"dayofweek('2024-01-01')", "2"}, bind_date_part<day_from_sunday>},
    {"weekday", "0 for Monday to 6 for Sunday.", {"weekday('2024-01-01')", "0"}, bind_date_part<weekday>},
    {"weekofyear", "A date's ISO week, from 1 to 53.", {"weekofyear('2021-01-03')", "53"}, bind_date_part<week_of>},
    {"hour", "A timestamp's hour, from 0 to 23.", {"hour('2024-02-29 17:45:08')", "17"}, bind_hour},
    {"minute", "A timestamp's minute.", {"minute('2024-02-29 17:45:08')", "45"}, bind_minute},
    {"second",
     "A timestamp's whole second.",
     {"second('2024-02-29 17:45:08.9')", "8"},
     bind_time_part<std::int32_t, micros_per_second, micros_per_minute>},
});

}  // namespace

void define_datetime_fields(FunctionRegistry& registry) {
  for (const FieldFunction& declaration : field_functions) {
    registry.define(declaration.name, declaration.description)
        .parameters("expr")
        .example(declaration.example.expression, declaration.example.result)
        .bind(declaration.bind);
  }
  registry.define("dayname", "The weekday's English name, in three letters.")
      .parameters("date")
      .example("dayname('2024-01-01')", "Mon")
      .overload(scalar([](Date date) { return weekday_names[weekday(date)].substr(0, 3); }));
  registry.define("monthname", "The month's English name, in three letters.")
      .parameters("date")
      .example("monthname('2024-09-01')", "Sep")
      .overload(scalar([](Date date) { return month_names[month_of(date) - 1].substr(0, 3); }));
  registry
      .define("extract",
              "A field of a date, timestamp or interval: YEAR, YEAROFWEEK, QUARTER, MONTH, WEEK, DAY, DOW, DOW_ISO, "
              "DOY, HOUR, MINUTE or SECOND.")
      .alias("date_part")
      .alias("datepart")
      .parameters("field, source")
      .example("extract(SECOND FROM TIMESTAMP '2024-02-29 17:45:08.25')", "8.250000")
      .example("date_part('hour', INTERVAL '2 07' DAY TO HOUR)", "7")
      .bind(bind_extract);
}

}  // namespace iskra::inline functions
