// The three kinds of interval to and from text.
#pragma once

#include <iskra/type.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/scalars.h"

namespace iskra::inline types {

/// The months in a year or a month, and the microseconds in any other unit.
std::int64_t unit_size(IntervalUnit unit);

/// `count` is the months or microseconds of a year-month or day-time `type`: `INTERVAL '1 02:03' DAY TO MINUTE`.
void append_interval(std::string& out, std::int64_t count, const Type& type);
/// The same in Hive's style, with every unit: `1-2`, `1 02:03:00.000000000`.
void append_hive_interval(std::string& out, std::int64_t count, const Type& type);
/// `1 years 2 months 3 days 4.5 seconds`.
void append_interval(std::string& out, Interval interval);

/// The months or microseconds of `1 02:03` or `INTERVAL '1 02:03' DAY TO MINUTE`, in the units of `type`.
std::optional<std::int64_t> parse_interval(std::string_view text, const Type& type);
/// `[interval] 1 year -2 days 3.5 seconds`.
std::optional<Interval> parse_interval(std::string_view text);

/// The same with the greatest and least unit that it names. Weeks count as days, and parts of a second as seconds.
struct IntervalText {
  Interval interval{};
  IntervalUnit first = IntervalUnit::second;
  IntervalUnit last = IntervalUnit::year;
};
std::optional<IntervalText> parse_interval_text(std::string_view text);

/// The unit of this name, in the singular and in lower case.
std::optional<IntervalUnit> find_interval_unit(std::string_view name);

}  // namespace iskra::inline types
