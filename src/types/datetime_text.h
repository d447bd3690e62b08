// Dates and timestamps to and from text, as Spark's casts read and write them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "types/number_text.h"
#include "types/time_zone.h"

namespace iskra::inline types {

/// Room for any text that the `write_` functions make.
inline constexpr std::size_t max_date_size = 14;
inline constexpr std::size_t max_datetime_size = 40;

/// Each writes at `out` and returns the end: `2024-02-29`, and `2024-02-29 13:05:00.25`.
char* write_date(char* out, Date date);
char* write_wall_clock(char* out, WallClock wall);
char* write_time(char* out, Time time);

/// `yyyy[-m[-d[ anything]]]`.
bool read_date(Date& date, std::string_view text);
inline std::optional<Date> parse_date(std::string_view text) { return read_optional(read_date, text); }

/// `h:m[:s[.f]][ AM|PM]`, or `Th`.
std::optional<Time> parse_time(std::string_view text);

/// What `yyyy[-m[-d[ h[:m[:s[.f]]][zone]]]]`, or a time alone, says.
struct TimestampText {
  WallClock wall;
  bool has_date = true;
  std::shared_ptr<const TimeZone> zone;  // null where the text has none
};
std::optional<TimestampText> parse_timestamp_text(std::string_view text);

/// A time alone is on the day of `now`.
bool read_timestamp(Timestamp& time, std::string_view text, const TimeZone& zone, Timestamp now);
inline std::optional<Timestamp> parse_timestamp(std::string_view text, const TimeZone& zone, Timestamp now) {
  return read_optional(read_timestamp, text, zone, now);
}
/// A zone in the text is ignored, or refused without `allow_zone`.
std::optional<TimestampNtz> parse_timestamp_ntz(std::string_view text, bool allow_zone = true);

/// `epoch`, `now`, `today`, `tomorrow` or `yesterday`, which Spark takes in constants only.
std::optional<Timestamp> parse_special_timestamp(std::string_view text, const TimeZone& zone, Timestamp now);

/// The wall clock that such a word means. The epoch is midnight in every zone.
inline WallClock special_wall_clock(Timestamp special, const TimeZone& zone) {
  return special.micros == 0 ? WallClock{} : zone.to_wall_clock(special);
}

}  // namespace iskra::inline types
