// Spark 2, and later ones in their LEGACY mode, count the days before 15 October 1582 by the Julian calendar.
#pragma once

#include <memory>

#include "types/time_zone.h"
#include "vector/vector.h"

namespace iskra::inline io {

/// Which of a file's values follow the old calendar.
struct OldCalendar {
  bool has_dates = false;
  /// The writer's zone, where timestamps do.
  std::shared_ptr<const TimeZone> zone;
};

/// The column with the dates and times of day that its writer saw. Throws for a timestamp before 1900 in a zone that
/// has changed its offset, since old Java's offsets for those years are not the zone database's.
Vector to_gregorian(Arena& arena, Vector column, const Type& type, const OldCalendar& calendar);

}  // namespace iskra::inline io
