// The proleptic Gregorian calendar, in no zone.
//
// GCC returns a small std::optional through a stalled store, which costs more than any function here. So those that
// run for each row are always inlined, in the other headers of scalar rules too. A variable that takes such a result is
// not const, or GCC would keep it in memory and stall all the same.
#pragma once

#include <cstdint>
#include <optional>

#include "types/scalars.h"

namespace iskra::inline types {

inline constexpr std::int64_t micros_per_milli = 1'000;
inline constexpr std::int64_t micros_per_second = 1'000'000;
inline constexpr std::int64_t micros_per_minute = 60 * micros_per_second;
inline constexpr std::int64_t micros_per_hour = 60 * micros_per_minute;
inline constexpr std::int64_t micros_per_day = 24 * micros_per_hour;
inline constexpr std::int64_t seconds_per_day = 86'400;

/// Division that rounds down, and its remainder. The divisor is positive.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

/// Months and days count from 1. The year before 1 is 0.
struct CivilDate {
  std::int32_t year;
  std::int32_t month;
  std::int32_t day;
};

constexpr bool is_leap_year(std::int32_t year) { return (year & (year % 25 == 0 ? 15 : 3)) == 0; }

constexpr std::int32_t days_in_month(std::int32_t year, std::int32_t month) {
  return month == 2 ? (is_leap_year(year) ? 29 : 28) : 30 + (month + month / 8) % 2;
}

// The calendar repeats every 400 years. Counting years from March puts the leap day last, and then the lengths of
// centuries, years and months each follow a straight line.
inline constexpr std::int32_t days_per_400_years = 146'097;
inline constexpr std::int32_t days_from_march_0000_to_1970 = 719'468;

[[gnu::always_inline]] constexpr CivilDate to_civil(Date date) {
  // Everything is unsigned and in 32 bits, so that a loop over dates vectorises.
  constexpr std::int32_t cycles_back = 14'695;
  constexpr std::uint32_t lead =
      days_from_march_0000_to_1970 + std::uint32_t{cycles_back} * days_per_400_years - 0x8000'0000;
  const std::uint32_t days = static_cast<std::uint32_t>(date.days) + 0x8000'0000;
  const std::uint32_t quarter_days = 4 * (days % days_per_400_years + lead) + 3;
  const auto century = static_cast<std::int32_t>(4 * (days / days_per_400_years) + quarter_days / days_per_400_years);
  const std::uint32_t in_century = quarter_days % days_per_400_years | 3U;
  const std::uint32_t in_year = in_century % 1461 / 4;
  const std::uint32_t month = (5 * in_year + 2) / 153;
  const bool next_year = month >= 10;
  return {100 * century + static_cast<std::int32_t>(in_century / 1461) - 400 * cycles_back + (next_year ? 1 : 0),
          static_cast<std::int32_t>(next_year ? month - 9 : month + 3),
          static_cast<std::int32_t>(in_year - (153 * month + 2) / 5 + 1)};
}

/// Days since 1970, which may be too many for a Date. The month must be in 1..12; the day may run over.
constexpr std::int64_t to_days(CivilDate date) {
  const std::int64_t year = std::int64_t{date.year} - (date.month <= 2 ? 1 : 0);
  const std::int32_t month = date.month <= 2 ? date.month + 9 : date.month - 3;
  return 365 * year + (year >> 2) - floor_div(year, 100) + floor_div(year, 400) + (153 * month + 2) / 5 + date.day - 1 -
         days_from_march_0000_to_1970;
}

/// Nothing where the count does not fit.
[[gnu::always_inline]] constexpr std::optional<Date> date_from_days(std::int64_t days) {
  return days == static_cast<std::int32_t>(days) ? std::optional(Date{static_cast<std::int32_t>(days)}) : std::nullopt;
}

constexpr bool exists(CivilDate date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= days_in_month(date.year, date.month);
}

/// Nothing where there is no such day, or it does not fit.
[[gnu::always_inline]] constexpr std::optional<Date> to_date(CivilDate date) {
  return exists(date) ? date_from_days(to_days(date)) : std::nullopt;
}

/// 0 for Monday to 6 for Sunday.
constexpr std::int32_t weekday(Date date) { return (date.days % 7 + 10) % 7; }

constexpr std::int32_t day_of_year(CivilDate date) {
  // The line takes February to have 30 days.
  const std::int32_t missing = date.month <= 2 ? 0 : is_leap_year(date.year) ? 1 : 2;
  return (367 * date.month - 362) / 12 - missing + date.day;
}
constexpr std::int32_t day_of_year(Date date) { return day_of_year(to_civil(date)); }

/// The same day of a later or earlier month, or that month's last. Nothing where it does not fit.
[[gnu::always_inline]] constexpr std::optional<Date> add_months(Date date, std::int32_t months) {
  CivilDate civil = to_civil(date);
  const std::int64_t total = std::int64_t{civil.year} * 12 + civil.month - 1 + months;
  civil.year = static_cast<std::int32_t>(floor_div(total, 12));
  civil.month = static_cast<std::int32_t>(floor_mod(total, 12)) + 1;
  const std::int32_t last = days_in_month(civil.year, civil.month);
  return date_from_days(to_days({civil.year, civil.month, civil.day < last ? civil.day : last}));
}

/// A date and a time of day. Unlike a count of microseconds, it holds every instant in every zone.
struct WallClock {
  Date date;
  std::int64_t micros = 0;  // since midnight
};

/// The wall clock at `micros` since 1970, in a zone that is `offset` seconds ahead of UTC.
constexpr WallClock to_wall_clock(std::int64_t micros, std::int32_t offset = 0) {
  const std::int64_t time = micros % micros_per_day + offset * micros_per_second + 2 * micros_per_day;
  return {{static_cast<std::int32_t>(micros / micros_per_day + time / micros_per_day - 2)}, time % micros_per_day};
}

/// The reverse; nothing where it does not fit.
[[gnu::always_inline]] constexpr std::optional<std::int64_t> to_micros(WallClock wall, std::int32_t offset = 0) {
  const Int128 micros = Int128{wall.date.days} * micros_per_day + wall.micros - Int128{offset} * micros_per_second;
  return micros == static_cast<std::int64_t>(micros) ? std::optional(static_cast<std::int64_t>(micros)) : std::nullopt;
}

[[gnu::always_inline]] constexpr std::optional<TimestampNtz> to_timestamp_ntz(WallClock wall) {
  auto micros = to_micros(wall);
  return micros ? std::optional(TimestampNtz{*micros}) : std::nullopt;
}

}  // namespace iskra::inline types
