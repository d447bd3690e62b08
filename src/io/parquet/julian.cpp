#include "io/parquet/julian.h"

#include <fmt/format.h>

#include <cstdint>

#include "base/error.h"

namespace iskra::inline io {
namespace {

/// The days to add to a count for the same year, month and day. A leap day that the new calendar lacks becomes 1 March.
std::int64_t shift_of(std::int64_t days) {
  if (days >= to_days({1582, 10, 15})) return 0;
  // The calendars drift apart by a day at the end of February in three of four years that end a century.
  constexpr std::int64_t julian_march_0000 = -days_from_march_0000_to_1970 - 2;
  constexpr std::int64_t days_per_julian_century = 36'525;
  const std::int64_t century = floor_div(days - julian_march_0000, days_per_julian_century);
  return 2 - century + floor_div(century, 4);
}

std::int64_t gregorian_micros(std::int64_t micros, const TimeZone& zone) {
  if (micros >= to_days({1900, 1, 1}) * micros_per_day) return micros;
  if (!zone.is_fixed()) {
    throw not_implemented(fmt::format("timestamps before 1900 in Spark's old calendar and the zone {}", zone.id()), {},
                          "Have Spark write them again with the rebase mode CORRECTED.");
  }
  return micros + shift_of(zone.to_wall_clock({micros}).date.days) * micros_per_day;
}

template <class T, class Convert>
const T* converted(Arena& arena, const Vector& column, Convert convert) {
  T* values = arena.allocate<T>(column.size);
  for (Index row = 0; row < column.size; ++row) {
    values[row] = column.is_null(row) ? 0 : static_cast<T>(convert(column.values<T>()[row]));
  }
  return values;
}

}  // namespace

Vector to_gregorian(Arena& arena, Vector column, const Type& type, const OldCalendar& calendar) {
  if (type.is(Kind::date) && calendar.has_dates) {
    column.data = converted<std::int32_t>(arena, column, [](std::int64_t days) { return days + shift_of(days); });
  } else if (type.is(Kind::timestamp) && calendar.zone) {
    column.data = converted<std::int64_t>(
        arena, column, [&](std::int64_t micros) { return gregorian_micros(micros, *calendar.zone); });
  } else if (type.is_nested()) {
    auto* children = arena.allocate<Vector>(column.child_count);
    for (std::size_t i = 0; i < column.child_count; ++i) {
      children[i] = to_gregorian(arena, column.children[i], type.fields()[i].type, calendar);
    }
    column.children = children;
  }
  return column;
}

}  // namespace iskra::inline io
