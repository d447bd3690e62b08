#include "types/time_arithmetic.h"

namespace iskra::inline types {

[[gnu::flatten]] std::optional<Timestamp> add_interval(Timestamp start, Interval interval, const TimeZone& zone) {
  std::optional<Timestamp> time = start;
  const auto move_date = [&](auto move) {
    const std::int32_t offset = zone.offset_at(*time);
    const WallClock wall = to_wall_clock(time->micros, offset);
    std::optional<Date> date = move(wall.date);
    time = date ? zone.to_instant({*date, wall.micros}, offset) : std::nullopt;
  };
  if (interval.months != 0) move_date([&](Date date) { return add_months(date, interval.months); });
  if (time && interval.days != 0) {
    move_date([&](Date date) { return date_from_days(std::int64_t{date.days} + interval.days); });
  }
  if (!time || __builtin_add_overflow(time->micros, interval.micros, &time->micros)) return std::nullopt;
  return time;
}

std::optional<Interval> multiply(Interval interval, std::int64_t count) {
  const bool overflows = __builtin_mul_overflow(interval.months, count, &interval.months) ||
                         __builtin_mul_overflow(interval.days, count, &interval.days) ||
                         __builtin_mul_overflow(interval.micros, count, &interval.micros);
  return overflows ? std::nullopt : std::optional(interval);
}

std::int64_t whole_months_between(WallClock start, WallClock end) {
  if (end.date.days > start.date.days && end.micros < start.micros) {
    --end.date.days;
  } else if (end.date.days < start.date.days && end.micros > start.micros) {
    ++end.date.days;
  }
  const auto ordinal = [](CivilDate date) { return (std::int64_t{date.year} * 12 + date.month) * 32 + date.day; };
  return (ordinal(to_civil(end.date)) - ordinal(to_civil(start.date))) / 32;
}

}  // namespace iskra::inline types
