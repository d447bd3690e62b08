// The C++ types of SQL's scalar values. Numbers and BOOLEAN are themselves, and STRING is std::string_view.
#pragma once

#include <iskra/type.h>

#include <compare>
#include <cstdint>
#include <string_view>

namespace iskra::inline types {

/// A DECIMAL's digits without the point. The scale is in its type.
__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

struct Bytes {
  std::string_view bytes;
};

/// Days since 1970-01-01 in the proleptic Gregorian calendar.
struct Date {
  std::int32_t days;
};

/// An instant, counted from 1970-01-01 UTC.
struct Timestamp {
  std::int64_t micros;
};

/// A wall-clock time, counted from 1970-01-01 in no zone.
struct TimestampNtz {
  std::int64_t micros;
};

/// A time of day, counted from midnight.
struct Time {
  std::int64_t micros;
};

struct YearMonth {
  std::int32_t months;
};

struct DayTime {
  std::int64_t micros;
};

/// Spark's calendar interval, which mixes units and so has no order in SQL.
struct Interval {
  std::int32_t months;
  std::int32_t days;
  std::int64_t micros;

  friend bool operator==(const Interval&, const Interval&) = default;
  friend std::strong_ordering operator<=>(const Interval&, const Interval&) = default;
};

/// The SQL kind of a C++ type; `null` where it has none.
template <class T>
inline constexpr Kind kind_of = Kind::null;
// clang-format off
template <> inline constexpr Kind kind_of<bool> = Kind::boolean;
template <> inline constexpr Kind kind_of<std::int8_t> = Kind::int8;
template <> inline constexpr Kind kind_of<std::int16_t> = Kind::int16;
template <> inline constexpr Kind kind_of<std::int32_t> = Kind::int32;
template <> inline constexpr Kind kind_of<std::int64_t> = Kind::int64;
template <> inline constexpr Kind kind_of<float> = Kind::float32;
template <> inline constexpr Kind kind_of<double> = Kind::float64;
template <> inline constexpr Kind kind_of<Int128> = Kind::decimal;
template <> inline constexpr Kind kind_of<std::string_view> = Kind::string;
template <> inline constexpr Kind kind_of<Bytes> = Kind::binary;
template <> inline constexpr Kind kind_of<Date> = Kind::date;
template <> inline constexpr Kind kind_of<Timestamp> = Kind::timestamp;
template <> inline constexpr Kind kind_of<TimestampNtz> = Kind::timestamp_ntz;
template <> inline constexpr Kind kind_of<Time> = Kind::time;
template <> inline constexpr Kind kind_of<YearMonth> = Kind::year_month;
template <> inline constexpr Kind kind_of<DayTime> = Kind::day_time;
template <> inline constexpr Kind kind_of<Interval> = Kind::interval;
// clang-format on

}  // namespace iskra::inline types
