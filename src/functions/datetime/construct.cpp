// Dates, timestamps and intervals from their parts.
#include "expr/scalar.h"
#include "functions/datetime/arguments.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

constexpr std::string_view out_of_bounds = "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION";

std::optional<Date> make_date(Call& call, std::int32_t year, std::int32_t month, std::int32_t day) {
  constexpr std::int32_t last_java_year = 999'999'999;
  if (year >= -last_java_year && year <= last_java_year && exists({year, month, day}))
    return or_overflow(call, to_date({year, month, day}));
  return call.fail(out_of_bounds, "There is no date with the year {}, the month {} and the day {}.", year, month, day);
}

/// The second 60 is the start of the next minute.
std::optional<std::int64_t> make_time(Call& call, std::int32_t hour, std::int32_t minute, Int128 micros) {
  if (micros > micros_per_minute && micros < micros_per_minute + micros_per_second) {
    return call.fail("INVALID_FRACTION_OF_SECOND", "The second 60 cannot have a fraction.");
  }
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > micros_per_minute) {
    return call.fail(out_of_bounds, "There is no time with the hour {}, the minute {} and the second {}.", hour, minute,
                     to_double({micros, 6}));
  }
  return hour * micros_per_hour + minute * micros_per_minute + static_cast<std::int64_t>(micros);
}

/// The form with a date, a TIME and a zone.
NodePtr bind_date_and_time(Binding& binding, Kind kind) {
  const std::string_view name = binding.name();
  const std::string shown = binding.displayed_arguments();
  if (name.ends_with("_ltz")) binding.display = fmt::format("make_timestamp({})", shown);
  if (name == "try_make_timestamp_ntz") binding.display = fmt::format("{}(make_timestamp_ntz({}))", name, shown);
  if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::date);
  if (binding.count() == 1) return binding.cast(binding[0], kind);
  expect_time(binding, 1);
  if (binding.count() == 2)
    binding.arguments.push_back({make_literal<std::string_view>(zone_for(binding, kind)->name())});
  return apply(
      binding, scalar([read = ZoneArgument(binding, 2)](Call& call, Date date, Time time, std::string_view zone_name) {
        return read(call, zone_name,
                    [&](const TimeZone& zone) { return or_overflow(call, zone.to_instant({date, time.micros})); });
      }),
      kind);
}

NodePtr bind_make_timestamp(Binding& binding, Kind kind) {
  const bool is_local = kind == Kind::timestamp_ntz;
  const bool takes_date_alone = binding.name().ends_with("timestamp");
  // Of a date, `make_timestamp` gives an instant whatever the word TIMESTAMP means.
  if (takes_date_alone && binding.count() <= 3) return bind_date_and_time(binding, Kind::timestamp);
  if (binding.count() >= 2 && binding.count() <= (is_local ? 2 : 3)) return bind_date_and_time(binding, kind);
  binding.expect_count(6, is_local ? 6 : 7);
  binding.expect(5, Type::decimal(16, 6));
  if (binding.count() == 6)
    binding.arguments.push_back({make_literal(std::string_view(zone_for(binding, kind)->name()))});
  if (binding.name().starts_with("try_") && takes_date_alone) {
    const std::string shown = binding.displayed_arguments();
    binding.display =
        fmt::format("{}({})", binding.name(), shown.substr(0, shown.size() - binding.arguments[6].display.size() - 2));
  }
  return apply(binding,
               scalar([read = ZoneArgument(binding, 6)](Call& call, std::int32_t year, std::int32_t month,
                                                        std::int32_t day, std::int32_t hour, std::int32_t minute,
                                                        Int128 micros, std::string_view zone_name) {
                 auto time = make_time(call, hour, minute, micros);
                 auto date = time ? make_date(call, year, month, day) : std::nullopt;
                 if (!date) return std::optional<Timestamp>();
                 return read(call, zone_name,
                             [&](const TimeZone& zone) { return or_overflow(call, zone.to_instant({*date, *time})); });
               }),
               kind);
}

Int128 total_micros(std::int32_t hours, std::int32_t minutes, Int128 micros) {
  return Int128{hours} * micros_per_hour + Int128{minutes} * micros_per_minute + micros;
}

NodePtr bind_make_interval(Binding& binding) {
  binding.expect(6, Type::decimal(18, 6));
  return apply(
      binding, scalar([](Call& call, std::int32_t years, std::int32_t months, std::int32_t weeks, std::int32_t days,
                         std::int32_t hours, std::int32_t minutes, Int128 micros) -> std::optional<Interval> {
        auto all_months = narrowed<std::int32_t>(Int128{years} * 12 + months);
        auto all_days = narrowed<std::int32_t>(Int128{weeks} * 7 + days);
        auto all_micros = narrowed<std::int64_t>(total_micros(hours, minutes, micros));
        if (all_months && all_days && all_micros) return Interval{*all_months, *all_days, *all_micros};
        return call.fail("ARITHMETIC_OVERFLOW", "The interval is too long. `try_make_interval` gives NULL instead.");
      }));
}

NodePtr bind_make_dt_interval(Binding& binding) {
  binding.expect(3, Type::decimal(18, 6));
  return apply(binding,
               scalar([](Call& call, std::int32_t days, std::int32_t hours, std::int32_t minutes, Int128 micros) {
                 const Int128 total = Int128{days} * micros_per_day + total_micros(hours, minutes, micros);
                 return or_overflow(call, narrowed<std::int64_t>(total), interval_overflow);
               }),
               Kind::day_time);
}

NodePtr bind_make_ym_interval(Binding& binding) {
  return apply(binding, scalar([](Call& call, std::int32_t years, std::int32_t months) {
                 return or_overflow(call, narrowed<std::int32_t>(Int128{years} * 12 + months), interval_overflow);
               }),
               Kind::year_month);
}

void define_timestamp_makers(FunctionRegistry& registry) {
  constexpr std::string_view with_zone = "years, months?, days?, hours?, mins?, secs?, timezone?";
  constexpr std::string_view without_zone = "years, months, days?, hours?, mins?, secs?";
  auto instant = [](Binding& binding) {
    return bind_make_timestamp(
        binding, binding.name().ends_with("_ltz") ? Kind::timestamp : binding.settings().timestamp_kind());
  };
  const auto local = [](Binding& binding) { return bind_make_timestamp(binding, Kind::timestamp_ntz); };
  registry.define("make_timestamp", "The instant with these six parts in a zone, or with a date, a TIME and a zone.")
      .alias("make_timestamp_ltz")
      .parameters(with_zone)
      .example("make_timestamp(2024, 7, 1, 12, 0, 1.5, 'Europe/Paris')", "2024-07-01 10:00:01.5")
      .lenient_in_legacy()
      .bind(instant);
  registry.define("try_make_timestamp", "As `make_timestamp`, but NULL where there is no such time.")
      .alias("try_make_timestamp_ltz")
      .parameters(with_zone)
      .example("try_make_timestamp(2023, 2, 29, 0, 0, 0)", "NULL")
      .lenient()
      .bind(instant);
  registry.define("make_timestamp_ntz", "The wall-clock time with these six parts, or with a date and a TIME.")
      .parameters(without_zone)
      .example("make_timestamp_ntz(2024, 7, 1, 12, 30, 0)", "2024-07-01 12:30:00")
      .lenient_in_legacy()
      .bind(local);
  registry.define("try_make_timestamp_ntz", "As `make_timestamp_ntz`, but NULL where there is no such time.")
      .parameters(without_zone)
      .example("try_make_timestamp_ntz(2024, 7, 1, 24, 0, 0)", "NULL")
      .lenient()
      .bind(local);
}

}  // namespace

void define_datetime_makers(FunctionRegistry& registry) {
  constexpr std::string_view every_unit =
      "years = 0, months = 0, weeks = 0, days = 0, hours = 0, mins = 0, secs = 0.000000";
  registry.define("make_date", "The date with these parts.")
      .parameters("year, month, day")
      .example("make_date(2024, 2, 29)", "2024-02-29")
      .lenient_in_legacy()
      .overload(scalar([](Call& call, std::int32_t year, std::int32_t month, std::int32_t day) {
        return make_date(call, year, month, day);
      }));
  define_timestamp_makers(registry);
  registry.define("make_interval", "A calendar interval, which may mix months with days and times.")
      .parameters(every_unit)
      .example("make_interval(0, 14, 1, 1)", "1 years 2 months 8 days")
      .lenient_in_legacy()
      .bind(bind_make_interval);
  registry.define("try_make_interval", "As `make_interval`, but NULL on overflow.")
      .parameters(every_unit)
      .example("try_make_interval(200000000)", "NULL")
      .lenient()
      .bind(bind_make_interval);
  registry.define("make_dt_interval", "A day-time interval.")
      .parameters("days = 0, hours = 0, mins = 0, secs = 0.000000")
      .example("make_dt_interval(0, 36, 5)", "INTERVAL '1 12:05:00' DAY TO SECOND")
      .bind(bind_make_dt_interval);
  registry.define("make_ym_interval", "A year-month interval.")
      .parameters("years = 0, months = 0")
      .example("make_ym_interval(1, 18)", "INTERVAL '2-6' YEAR TO MONTH")
      .bind(bind_make_ym_interval);
}

}  // namespace iskra::inline functions
