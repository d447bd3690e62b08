#include "functions/datetime/operators.h"

#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/datetime/arguments.h"
#include "types/time_arithmetic.h"

namespace iskra::inline functions {
namespace {

bool is_interval(const Type& type) { return type.is_ansi_interval() || type.is(Kind::interval); }
bool is_timestamp(const Type& type) { return type.is(Kind::timestamp) || type.is(Kind::timestamp_ntz); }

/// Spark names these calls after what it turns them into. An attempt keeps its own name.
void rename(Binding& binding, std::string_view pattern) {
  if (binding.name().starts_with("try_")) return;
  binding.display = fmt::format(fmt::runtime(pattern), binding.arguments[0].display, binding.arguments[1].display);
}

Overload timestamp_shift(Kind interval, const ZonePtr& zone) {
  const auto shift = [zone](Call& call, Timestamp start, Interval by) {
    return or_overflow(call, add_interval(start, by, *zone));
  };
  if (interval == Kind::interval) return scalar(shift);
  if (interval == Kind::year_month) {
    return scalar([shift](Call& call, Timestamp start, YearMonth by) { return shift(call, start, {by.months, 0, 0}); });
  }
  if (zone->is_fixed()) return integer_arithmetic(Operator::add, Kind::int64, "ARITHMETIC_OVERFLOW");
  return scalar([shift](Call& call, Timestamp start, DayTime by) { return shift(call, start, split_days(by.micros)); });
}

/// Only the legacy mode takes an interval with a time of day, and drops that from the result.
Overload date_shift(bool legacy, const ZonePtr& zone) {
  return scalar([=](Call& call, Date start, Interval by) -> std::optional<Date> {
    if (by.micros == 0) {
      auto date = add_months(start, by.months);
      return or_overflow(call, date ? date_from_days(std::int64_t{date->days} + by.days) : date);
    }
    if (!legacy) {
      return call.fail("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
                       "A DATE cannot move by hours, minutes or seconds. Cast it to TIMESTAMP first.");
    }
    auto midnight = zone->to_instant({start});
    auto time = or_overflow(call, midnight ? add_interval(*midnight, by, *zone) : midnight);
    return time ? std::optional(zone->to_wall_clock(*time).date) : std::nullopt;
  });
}

/// The second argument is an interval, and the first is to be a date or a timestamp.
NodePtr bind_shift(Binding& binding, bool subtracts) {
  const Type start = binding.type(0);
  const Type interval = binding.type(1);
  rename(binding, subtracts ? "{} - {}" : "{} + {}");
  if (subtracts) binding.arguments[1].node = binding.call("negative", {binding[1]});
  if (start.is(Kind::date) && interval == Type::interval(IntervalUnit::day, IntervalUnit::day)) {
    rename(binding,
           subtracts ? "date_add({}, (- extractansiintervaldays({})))" : "date_add({}, extractansiintervaldays({}))");
    return binding.call("date_add", {binding[0], binding.cast(binding[1], Kind::int32)});
  }
  if (start.is(Kind::date) && interval.is(Kind::year_month)) {
    return apply(binding, scalar([](Call& call, Date date, YearMonth by) {
                   return or_overflow(call, add_months(date, by.months));
                 }));
  }
  if (start.is(Kind::date) && interval.is(Kind::interval)) {
    return apply(binding,
                 date_shift(binding.settings().is_legacy() && !binding.traits.lenient, binding.settings().zone));
  }
  const Type type = expect_timestamp(binding, 0);
  const NodePtr shifted = apply_to_bits(binding, timestamp_shift(interval.kind(), zone_for(binding, type)), type);
  return start.is(Kind::string) ? binding.cast(shifted, start) : shifted;
}

NodePtr bind_date_and_days(Binding& binding, bool subtracts) {
  if (binding.type(1).is(Kind::string)) binding.refuse_type(1, "an integer or an interval");
  rename(binding, subtracts ? "date_sub({}, {})" : "date_add({}, {})");
  return binding.call(subtracts ? "date_sub" : "date_add", {binding[0], binding[1]});
}

NodePtr bind_date_difference(Binding& binding) {
  return apply(binding, scalar([](Call& call, Date end, Date start) {
                 return or_overflow(call, narrowed<std::int64_t>(micros_between({start}, {end})));
               }),
               Type::interval(IntervalUnit::day, IntervalUnit::day));
}

/// It is the difference of the wall clocks, whatever the zone did in between.
NodePtr bind_timestamp_difference(Binding& binding) {
  const bool has_ntz = binding.type(0).is(Kind::timestamp_ntz) || binding.type(1).is(Kind::timestamp_ntz);
  const Type type = has_ntz ? Kind::timestamp_ntz : Kind::timestamp;
  for (const std::size_t side : {0, 1}) {
    if (binding.type(side).is(Kind::string) && binding.settings().is_legacy()) binding.refuse_type(side, "a timestamp");
    binding.expect(side, type);
  }
  const ZonePtr& zone = zone_for(binding, type);
  if (zone->is_fixed()) {
    return apply_to_bits(binding, integer_arithmetic(Operator::subtract, Kind::int64, "ARITHMETIC_OVERFLOW"),
                         Kind::day_time);
  }
  return apply(binding, scalar([zone](Call& call, Timestamp end, Timestamp start) {
                 return or_overflow(call, narrowed<std::int64_t>(
                                              micros_between(zone->to_wall_clock(start), zone->to_wall_clock(end))));
               }),
               Kind::day_time);
}

/// Whether an interval of this type, added to the other operand, makes that a point in time.
bool shifts(const Type& interval, const Type& other) {
  if (interval.is(Kind::year_month)) return other.is_datetime();
  return is_interval(interval) && !other.is(interval.kind()) && !(other.is(Kind::null) && interval.is(Kind::day_time));
}

NodePtr bind_sum(Binding& binding) {
  const auto swap = [&] { std::swap(binding.arguments[0], binding.arguments[1]); };
  if (binding.type(0).is(Kind::null) && binding.type(1).is_datetime()) swap();
  if (binding.type(0).is_datetime() && binding.type(1).is(Kind::null)) binding.cast_argument(1, Kind::day_time);
  if (!shifts(binding.type(1), binding.type(0)) && shifts(binding.type(0), binding.type(1))) swap();
  if (shifts(binding.type(1), binding.type(0))) return bind_shift(binding, false);
  if (binding.type(1).is(Kind::date)) swap();
  return binding.type(0).is(Kind::date) ? bind_date_and_days(binding, false) : nullptr;
}

NodePtr bind_difference(Binding& binding) {
  const Type left = binding.type(0);
  const Type right = binding.type(1);
  if (shifts(right, left)) return bind_shift(binding, true);
  if (is_timestamp(left) || is_timestamp(right)) return bind_timestamp_difference(binding);
  const bool reads_as_date = right.is(Kind::null) || (right.is(Kind::string) && !binding.settings().is_legacy());
  if (right.is(Kind::date) || (left.is(Kind::date) && reads_as_date)) return bind_date_difference(binding);
  return left.is(Kind::date) ? bind_date_and_days(binding, true) : nullptr;
}

}  // namespace

NodePtr bind_datetime_operator(Binding& binding, Operator operation) {
  const bool has_time = binding.type(0).is(Kind::time) || binding.type(1).is(Kind::time);
  const bool has_date = binding.type(0).is_datetime() || binding.type(1).is_datetime();
  if (has_time && !has_date && (operation == Operator::add || operation == Operator::subtract)) {
    return bind_time_operator(binding, operation == Operator::subtract);
  }
  if (operation == Operator::add) return bind_sum(binding);
  if (operation == Operator::subtract) return bind_difference(binding);
  if (operation == Operator::multiply && !is_interval(binding.type(0)) && is_interval(binding.type(1))) {
    std::swap(binding.arguments[0], binding.arguments[1]);
  }
  if (operation > Operator::divide || !is_interval(binding.type(0))) return nullptr;
  const bool divides = operation == Operator::divide;
  if (binding.type(0).is(Kind::interval)) {
    rename(binding, divides ? "divide_interval({}, {})" : "multiply_interval({}, {})");
  } else {
    rename(binding, divides ? "({} / {})" : "({} * {})");
  }
  return bind_interval_scaling(binding, operation);
}

}  // namespace iskra::inline functions
