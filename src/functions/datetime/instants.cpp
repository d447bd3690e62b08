// The clock, counts since 1970, and moves between zones.
#include <cmath>

#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "functions/datetime/arguments.h"
#include "types/decimal.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_now(Binding& binding) {
  return apply(binding, scalar([](Call& call) { return Timestamp{call.context().now()}; }));
}

/// These functions cast nothing but an untyped NULL.
void expect_exactly(Binding& binding, Kind kind) {
  if (binding.type(0).is(Kind::null)) binding.cast_argument(0, kind);
  binding.expect_kind(0, kind);
}

template <std::int64_t unit>
NodePtr bind_count_units(Binding& binding) {
  expect_exactly(binding, Kind::timestamp);
  return apply(binding, dense([](Timestamp time) { return floor_div(time.micros, unit); }));
}

NodePtr bind_from_units(Binding& binding, std::int64_t unit) {
  if (!binding.type(0).is_integral() && !binding.type(0).is(Kind::null)) binding.refuse_type(0, "an integer");
  binding.cast_argument(0, Kind::int64);
  if (unit == 1) return retype(binding[0], Kind::timestamp);
  binding.arguments.push_back({make_literal(unit)});
  return apply(binding, integer_arithmetic(Operator::multiply, Kind::int64, "ARITHMETIC_OVERFLOW"), Kind::timestamp);
}

NodePtr bind_from_seconds(Binding& binding) {
  if (binding.type(0).is(Kind::string)) binding.refuse_type(0, "a number");
  const Type type = binding.expect_numeric(0);
  if (type.is_integral()) return bind_from_units(binding, micros_per_second);
  if (type.is_floating()) {
    return apply(binding, scalar([](double seconds) {
                   return std::isfinite(seconds)
                              ? std::optional(Timestamp{saturate<std::int64_t>(seconds * micros_per_second)})
                              : std::nullopt;
                 }));
  }
  return apply(binding, scalar([scale = type.scale()](Call& call, Int128 digits) {
                 const bool is_exact = scale <= 6 || digits % powers_of_ten[scale - 6] == 0;
                 auto micros = is_exact ? rescale({digits, scale}, max_decimal_precision, 6) : std::nullopt;
                 return or_overflow(call, micros ? narrowed<std::int64_t>(*micros) : std::nullopt);
               }),
               Kind::timestamp);
}

/// The wall clock in `to` when that in `from` shows `wall`. Both are held as instants in UTC.
[[gnu::always_inline]] inline std::optional<Timestamp> convert_zone(Call& call, Timestamp wall, const TimeZone& from,
                                                                    const TimeZone& to) {
  auto instant = from.to_instant(to_wall_clock(wall.micros));
  auto micros = instant ? narrowed<std::int64_t>(Int128{instant->micros} + to.offset_at(*instant) * micros_per_second)
                        : std::nullopt;
  return or_overflow(call, micros ? std::optional(Timestamp{*micros}) : std::nullopt);
}

NodePtr bind_utc_shift(Binding& binding, bool from_utc) {
  return apply(binding, scalar([from_utc, read = ZoneArgument(binding, 1), utc = TimeZone::utc()](
                                   Call& call, Timestamp time, std::string_view name) {
                 return read(call, name, [&](const TimeZone& zone) {
                   return convert_zone(call, time, from_utc ? *utc : zone, from_utc ? zone : *utc);
                 });
               }));
}

NodePtr bind_convert_timezone(Binding& binding) {
  if (binding.count() == 2) {
    binding.display = fmt::format("convert_timezone(current_timezone(), {})", binding.displayed_arguments());
    binding.arguments.insert(binding.arguments.begin(), {binding.call("current_timezone", {})});
  }
  return apply(binding,
               scalar([read_source = ZoneArgument(binding, 0), read_target = ZoneArgument(binding, 1)](
                          Call& call, std::string_view source, std::string_view target, TimestampNtz wall) {
                 return read_source(call, source, [&](const TimeZone& from) {
                   return read_target(call, target,
                                      [&](const TimeZone& to) { return convert_zone(call, {wall.micros}, from, to); });
                 });
               }),
               Kind::timestamp_ntz);
}

void define_clock(FunctionRegistry& registry) {
  registry.define("current_timestamp", "The instant at which the statement began.")
      .alias("now")
      .parameters("")
      .example("current_timestamp() = now()", "true")
      .volatility(Volatility::per_run)
      .bind(bind_now);
  registry.define("current_date", "Today's date in the session's zone.")
      .alias("curdate")
      .parameters("")
      .example("current_date() = date(now())", "true")
      .display("current_date()")
      .bind([](Binding& binding) { return binding.cast(binding.call("now", {}), Kind::date); });
  registry.define("localtimestamp", "The wall clock in the session's zone when the statement began.")
      .parameters("")
      .example("typeof(localtimestamp())", "timestamp_ntz")
      .bind([](Binding& binding) { return binding.cast(binding.call("now", {}), Kind::timestamp_ntz); });
  registry.define("current_timezone", "The name of the session's zone.")
      .parameters("")
      .example("current_timezone()", "UTC")
      .bind([](Binding& binding) { return make_literal(std::string_view(binding.settings().zone->name())); });
}

void define_epoch_counts(FunctionRegistry& registry) {
  registry.define("unix_date", "The days since 1970-01-01.")
      .parameters("date")
      .example("unix_date(DATE '1971-01-01')", "365")
      .bind([](Binding& binding) {
        expect_exactly(binding, Kind::date);
        return retype(binding[0], Kind::int32);
      });
  registry.define("date_from_unix_date", "The date so many days after 1970-01-01.")
      .parameters("days")
      .example("date_from_unix_date(-1)", "1969-12-31")
      .bind([](Binding& binding) {
        binding.expect(0, Kind::int32);
        return retype(binding[0], Kind::date);
      });
  registry.define("unix_seconds", "The seconds since 1970 began in UTC, rounded down.")
      .parameters("timestamp")
      .example("unix_seconds(TIMESTAMP '1970-01-01 01:00:00.9Z')", "3600")
      .bind(bind_count_units<micros_per_second>);
  registry.define("unix_millis", "The milliseconds since 1970 began in UTC, rounded down.")
      .parameters("timestamp")
      .example("unix_millis(TIMESTAMP '1970-01-01 00:00:02.5Z')", "2500")
      .bind(bind_count_units<micros_per_milli>);
  registry.define("unix_micros", "The microseconds since 1970 began in UTC.")
      .parameters("timestamp")
      .example("unix_micros(TIMESTAMP '1969-12-31 23:59:59.99999Z')", "-10")
      .bind(bind_count_units<1>);
  registry.define("timestamp_seconds", "The instant so many seconds after 1970 began in UTC.")
      .parameters("seconds")
      .example("timestamp_seconds(90.5)", "1970-01-01 00:01:30.5")
      .bind(bind_from_seconds);
  registry.define("timestamp_millis", "The instant so many milliseconds after 1970 began in UTC.")
      .parameters("milliseconds")
      .example("timestamp_millis(1700000000000)", "2023-11-14 22:13:20")
      .bind([](Binding& binding) { return bind_from_units(binding, micros_per_milli); });
  registry.define("timestamp_micros", "The instant so many microseconds after 1970 began in UTC.")
      .parameters("microseconds")
      .example("timestamp_micros(7)", "1970-01-01 00:00:00.000007")
      .bind([](Binding& binding) { return bind_from_units(binding, 1); });
}

}  // namespace

void define_instants(FunctionRegistry& registry) {
  define_clock(registry);
  define_epoch_counts(registry);
  registry.define("from_utc_timestamp", "The timestamp moved ahead by the zone's offset from UTC.")
      .parameters("timestamp, timezone")
      .example("from_utc_timestamp('2024-07-01 12:00:00', 'Europe/Paris')", "2024-07-01 14:00:00")
      .bind([](Binding& binding) { return bind_utc_shift(binding, true); });
  registry.define("to_utc_timestamp", "The timestamp moved back by the zone's offset from UTC.")
      .parameters("timestamp, timezone")
      .example("to_utc_timestamp('2024-01-01 12:00:00', '+05:30')", "2024-01-01 06:30:00")
      .bind([](Binding& binding) { return bind_utc_shift(binding, false); });
  registry.define("convert_timezone", "A wall-clock time of one zone, by default the session's, as that of another.")
      .parameters("source_zone, target_zone, timestamp?")
      .example("convert_timezone('Asia/Tokyo', 'Europe/London', '2024-01-01 08:00:00')", "2023-12-31 23:00:00")
      .bind(bind_convert_timezone);
}

}  // namespace iskra::inline functions
