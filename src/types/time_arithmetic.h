// Moving instants by the calendar, and measuring between them. A TIMESTAMP_NTZ is treated as an instant in UTC.
#pragma once

#include <cstdint>
#include <optional>

#include "types/time_zone.h"

namespace iskra::inline types {

/// Months and days move the wall clock, and microseconds the instant. Nothing on overflow.
std::optional<Timestamp> add_interval(Timestamp start, Interval interval, const TimeZone& zone);

/// Nothing on overflow.
std::optional<Interval> multiply(Interval interval, std::int64_t count);

/// A day-time interval's whole days are days of the calendar.
constexpr Interval split_days(std::int64_t micros) {
  return {0, static_cast<std::int32_t>(micros / micros_per_day), micros % micros_per_day};
}

/// The microseconds by which one wall clock is ahead of another.
constexpr Int128 micros_between(WallClock start, WallClock end) {
  return (Int128{end.date.days} - start.date.days) * micros_per_day + end.micros - start.micros;
}

/// The months that have fully passed.
std::int64_t whole_months_between(WallClock start, WallClock end);

}  // namespace iskra::inline types
