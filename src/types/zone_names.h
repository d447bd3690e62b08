// The English names of time zones, such as `PDT` and `Pacific Daylight Time`.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "types/number_text.h"
#include "types/time_zone.h"

namespace iskra::inline types {

/// The zone's name at an instant, or its offset where it has none. The text lives as long as the zone.
std::string_view zone_display_name(const TimeZone& zone, Timestamp instant, bool full);

/// Each consumes the longest region id, or also the name of a zone. Null where there is none.
std::shared_ptr<const TimeZone> take_region(Scanner& scanner);
std::shared_ptr<const TimeZone> take_zone_display_name(Scanner& scanner, bool full);

}  // namespace iskra::inline types
