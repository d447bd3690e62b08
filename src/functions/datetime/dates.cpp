// Counting in days, months and other units, and cutting down to one.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/names.h"
#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/datetime/arguments.h"
#include "types/datetime_pattern.h"
#include "types/decimal.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

/// Spark lets a count of days wrap in every mode.
constexpr std::int32_t wrapped(std::int64_t days) { return static_cast<std::int32_t>(days); }

void expect_days(Binding& binding) {
  const Kind kind = binding.type(1).kind();
  if (kind == Kind::string && binding.settings().is_legacy()) {
    if (!binding[1]->is_foldable()) binding.refuse_type(1, "INT");
    binding.expect_constant(1);
    const auto text = binding.constant<std::string_view>(1);
    if (text && !narrowed<std::int32_t>(parse_integer(*text).value_or(std::numeric_limits<std::int64_t>::max()))) {
      binding.refuse("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER",
                     fmt::format("{} is not a number of days.", excerpt(*text)));
    }
  } else if (!KindSet{Kind::null, Kind::int8, Kind::int16, Kind::int32, Kind::string}.contains(kind)) {
    binding.refuse_type(1, "INT, SMALLINT or TINYINT");
  }
}

template <int sign>
NodePtr bind_add_days(Binding& binding) {
  expect_days(binding);
  return apply(binding, dense([](Date date, std::int32_t days) {
                 return Date{wrapped(date.days + sign * std::int64_t{days})};
               }));
}

Date last_day(Date date) {
  const CivilDate civil = to_civil(date);
  return {wrapped(std::int64_t{date.days} + days_in_month(civil.year, civil.month) - civil.day)};
}

std::optional<Date> next_day(Call& call, Date date, std::string_view name) {
  const auto* day = std::ranges::find_if(weekday_names, [name](std::string_view full) {
    return (name.size() == 2 || name.size() == 3 || name.size() == full.size()) && Scanner(full).skip_word(name);
  });
  if (day == weekday_names.end()) return call.fail("ILLEGAL_DAY_OF_WEEK", "{} is no day of the week.", excerpt(name));
  return Date{wrapped(std::int64_t{date.days} + 1 + (day - weekday_names.begin() + 6 - weekday(date)) % 7)};
}

/// The same day of two months, or the last of both, makes whole months. Otherwise a month counts as 31 days.
double months_between(Timestamp end, Timestamp start, bool round_off, const TimeZone& zone) {
  const Date end_date = zone.to_wall_clock(end).date;
  const Date start_date = zone.to_wall_clock(start).date;
  const CivilDate last = to_civil(end_date);
  const CivilDate first = to_civil(start_date);
  const double months = (last.year - first.year) * 12 + last.month - first.month;
  const auto ends_month = [](CivilDate date) { return date.day == days_in_month(date.year, date.month); };
  if (last.day == first.day || (ends_month(last) && ends_month(first))) return months;
  const auto seconds_into_day = [&zone](Timestamp time, Date date) {
    return (time.micros - zone.to_instant({date}).value_or(time).micros) / micros_per_second;
  };
  const std::int64_t seconds =
      (last.day - first.day) * seconds_per_day + seconds_into_day(end, end_date) - seconds_into_day(start, start_date);
  const double exact = months + static_cast<double>(seconds) / (31 * seconds_per_day);
  return round_off ? std::floor(exact * 1e8 + 0.5) / 1e8 : exact;
}

/// One of months, days and microseconds is set.
struct Unit {
  std::string_view name;
  std::string_view short_names;  // which only truncation takes
  Interval size;
};

constexpr auto units = std::to_array<Unit>({
    {"YEAR", " YYYY YY ", {12, 0, 0}},
    {"QUARTER", "", {3, 0, 0}},
    {"MONTH", " MM MON ", {1, 0, 0}},
    {"WEEK", "", {0, 7, 0}},
    {"DAY", " DD ", {0, 1, 0}},
    {"HOUR", "", {0, 0, micros_per_hour}},
    {"MINUTE", "", {0, 0, micros_per_minute}},
    {"SECOND", "", {0, 0, micros_per_second}},
    {"MILLISECOND", "", {0, 0, micros_per_milli}},
    {"MICROSECOND", "", {0, 0, 1}},
});

std::optional<Interval> find_unit(std::string_view name) {
  const auto* unit = std::ranges::find_if(
      units, [name](const Unit& known) { return same_name(known.name, name) || lists(known.short_names, name); });
  return unit == units.end() ? std::nullopt : std::optional(unit->size);
}

/// For a week or more.
Date truncate_date(Date date, Interval unit) {
  if (unit.months == 0) return {wrapped(std::int64_t{date.days} - weekday(date))};
  const CivilDate civil = to_civil(date);
  if (unit.months == 1) return {wrapped(std::int64_t{date.days} + 1 - civil.day)};
  const CivilDate first{civil.year, unit.months == 3 ? (civil.month - 1) / 3 * 3 + 1 : 1, 1};
  return {wrapped(std::int64_t{date.days} + day_of_year(first) - day_of_year(civil))};
}

bool is_week_or_more(Interval unit) { return unit.months > 0 || unit.days > 1; }

[[gnu::always_inline]] inline std::optional<Timestamp> truncate_timestamp(Timestamp time, Interval unit,
                                                                          const TimeZone& zone) {
  const std::int32_t offset = zone.offset_at(time);
  WallClock wall = to_wall_clock(time.micros, offset);
  if (is_week_or_more(unit)) wall.date = truncate_date(wall.date, unit);
  wall.micros = unit.micros == 0 ? 0 : wall.micros - wall.micros % unit.micros;
  return is_week_or_more(unit) ? zone.to_instant(wall) : zone.to_instant(wall, offset);
}

/// The loop vectorises where the compiler knows the unit.
template <std::int32_t months>
Overload truncate_to() {
  return dense([](Date date) { return truncate_date(date, {months, 0, 0}); });
}

/// For a week or more.
Overload truncate_dates(Interval unit) {
  if (unit.months <= 1) return unit.months == 0 ? truncate_to<0>() : truncate_to<1>();
  return unit.months == 3 ? truncate_to<3>() : truncate_to<12>();
}

NodePtr bind_trunc(Binding& binding) {
  const auto name = binding.type(1).is(Kind::string) ? binding.constant<std::string_view>(1) : std::nullopt;
  if (auto unit = name ? find_unit(*name) : std::nullopt; unit && is_week_or_more(*unit))
    return apply(binding, truncate_dates(*unit));
  return apply(binding, scalar([read = LookedUp(binding, 1, find_unit)](Date date, std::string_view name) {
                 auto unit = read(name);
                 return unit && is_week_or_more(*unit) ? std::optional(truncate_date(date, *unit)) : std::nullopt;
               }));
}

/// For a day or less, where the offset never changes.
Overload truncate_evenly(Interval unit, std::int32_t offset) {
  return scalar(
      [size = unit.days * micros_per_day + unit.micros, offset](Call& call, std::string_view, Timestamp time) {
        const std::int64_t excess = floor_mod(time.micros % micros_per_day + offset * micros_per_second, size);
        if (__builtin_sub_overflow(time.micros, excess, &time.micros)) fail_overflow(call);
        return time;
      });
}

NodePtr bind_date_trunc(Binding& binding) {
  binding.expect(0, Kind::string);
  const auto fixed = find_unit(binding.constant<std::string_view>(0).value_or(""));
  if (fixed && !is_week_or_more(*fixed) && binding.settings().zone->is_fixed()) {
    return apply(binding, truncate_evenly(*fixed, binding.settings().zone->offset_at({})));
  }
  return apply(binding, scalar([read = LookedUp(binding, 0, find_unit), zone = binding.settings().zone](
                                   Call& call, std::string_view name, Timestamp time) -> std::optional<Timestamp> {
                 auto unit = read(name);
                 if (!unit) return std::nullopt;
                 if (auto start = truncate_timestamp(time, *unit, *zone)) return *start;
                 return fail_overflow(call);
               }));
}

/// The parser gives the unit as a string.
Interval take_unit(Binding& binding) {
  const auto name = binding.type(0).is(Kind::string) ? binding.constant<std::string_view>(0) : std::nullopt;
  auto unit = name ? find_unit(same_name(*name, "DAYOFYEAR") ? "DAY" : *name) : std::nullopt;
  if (!unit) binding.refuse("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "The first argument must be a unit such as DAY.");
  binding.consume(0);
  return *unit;
}

NodePtr bind_timestampadd(Binding& binding) {
  const Interval unit = take_unit(binding);
  binding.expect(0, Kind::int64);
  const Type type = expect_timestamp(binding, 1);
  return apply_to_bits(
      binding, scalar([unit, zone = zone_for(binding, type)](Call& call, std::int64_t count, Timestamp start) {
        auto interval = multiply(unit, count);
        if (interval && unit.micros != 0) interval = split_days(interval->micros);
        return or_overflow(call, interval ? add_interval(start, *interval, *zone) : std::nullopt, "DATETIME_OVERFLOW");
      }),
      type);
}

NodePtr bind_timestampdiff(Binding& binding) {
  const Interval unit = take_unit(binding);
  return apply(binding, scalar([unit, zone = binding.settings().zone](Call& call, Timestamp start, Timestamp end) {
                 const WallClock first = zone->to_wall_clock(start);
                 const WallClock last = zone->to_wall_clock(end);
                 if (unit.months != 0) return whole_months_between(first, last) / unit.months;
                 const std::int64_t size = unit.days * micros_per_day + unit.micros;
                 const Int128 count = divide_rounded(micros_between(first, last), size, Rounding::toward_zero);
                 if (!narrowed<std::int64_t>(count)) fail_overflow(call);
                 return static_cast<std::int64_t>(count);
               }),
               Kind::int64);
}

}  // namespace

void define_date_arithmetic(FunctionRegistry& registry) {
  registry.define("date_add", "The date so many days later.")
      .alias("dateadd")
      .parameters("start, days")
      .example("date_add('2023-12-30', 3)", "2024-01-02")
      .display("date_add({*})")
      .bind(bind_add_days<1>);
  registry.define("date_sub", "The date so many days earlier.")
      .parameters("start, days")
      .example("date_sub('2024-03-01', 1)", "2024-02-29")
      .bind(bind_add_days<-1>);
  registry.define("datediff", "The days from `start` to `end`.")
      .alias("date_diff")
      .parameters("end, start")
      .example("datediff('2024-03-01', '2024-02-01')", "29")
      .overload(dense([](Date end, Date start) { return wrapped(std::int64_t{end.days} - start.days); }));
  registry.define("add_months", "The same day so many months later, or that month's last.")
      .parameters("start, months")
      .example("add_months('2024-01-31', 1)", "2024-02-29")
      .overload(scalar(
          [](Call& call, Date date, std::int32_t months) { return or_overflow(call, add_months(date, months)); }));
  registry.define("last_day", "The last day of the date's month.")
      .parameters("date")
      .example("last_day('2100-02-10')", "2100-02-28")
      .overload(dense([](Date date) { return last_day(date); }));
  registry.define("next_day", "The first later date that falls on the weekday, such as 'Fr', 'Fri' or 'Friday'.")
      .parameters("start, weekday")
      .example("next_day('2024-01-01', 'Mon')", "2024-01-08")
      .lenient_in_legacy()
      .overload(scalar([](Call& call, Date date, std::string_view name) { return next_day(call, date, name); }));
  registry.define("months_between", "The months from `start` to `end`, a part of one being counted in 31 days.")
      .parameters("end, start, round_off = true")
      .example("months_between('2024-04-30', '2024-02-29')", "2.0")
      .bind([](Binding& binding) {
        return apply(binding, scalar([zone = binding.settings().zone](Timestamp end, Timestamp start, bool round_off) {
                       return months_between(end, start, round_off, *zone);
                     }));
      });
  registry.define("trunc", "The first day of the date's YEAR, QUARTER, MONTH or WEEK; NULL for any other unit.")
      .parameters("date, unit")
      .example("trunc('2024-05-17', 'quarter')", "2024-04-01")
      .bind(bind_trunc);
  registry.define("date_trunc", "The start of the timestamp's unit, from YEAR to MICROSECOND; NULL for an unknown one.")
      .parameters("unit, timestamp")
      .example("date_trunc('minute', '2024-05-17 09:41:30')", "2024-05-17 09:41:00")
      .bind(bind_date_trunc);
  registry
      .define("timestampadd", "The timestamp so many units later. The unit is a bare word, from YEAR to MICROSECOND.")
      .parameters("unit, count, timestamp")
      .example("timestampadd(HOUR, 30, TIMESTAMP '2024-02-28 12:00:00')", "2024-02-29 18:00:00")
      .bind(bind_timestampadd);
  registry.define("timestampdiff", "The whole units from `start` to `end` on the wall clock.")
      .parameters("unit, start, end")
      .example("timestampdiff(MONTH, DATE '2024-01-15', DATE '2024-04-14')", "2")
      .bind(bind_timestampdiff);
}

}  // namespace iskra::inline functions
