#include "types/zone_names.h"

#include <unicode/locid.h>
#include <unicode/strenum.h>
#include <unicode/timezone.h>
#include <unicode/tznames.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace iskra::inline types {
namespace {

struct Names {
  std::unique_ptr<const icu::TimeZone> rules;
  std::array<std::array<std::string, 2>, 2> texts;  // short and full, each for standard and daylight time
};

Names load_names(const std::string& region) {
  // Java gives every instant the names of the present.
  constexpr UDate present = to_days({2025, 1, 1}) * seconds_per_day * 1000;
  constexpr std::array<std::array<UTimeZoneNameType, 2>, 2> types = {
      {{UTZNM_SHORT_STANDARD, UTZNM_SHORT_DAYLIGHT}, {UTZNM_LONG_STANDARD, UTZNM_LONG_DAYLIGHT}}};
  UErrorCode status = U_ZERO_ERROR;
  // Each variety of English abbreviates only the zones near it, and the zone database has the rest.
  using Source = std::unique_ptr<icu::TimeZoneNames>;
  const std::array sources = {Source(icu::TimeZoneNames::createInstance("en_US", status)),
                              Source(icu::TimeZoneNames::createInstance("en_GB", status)),
                              Source(icu::TimeZoneNames::createInstance("en_IE", status)),
                              Source(icu::TimeZoneNames::createTZDBInstance("en_US", status))};
  icu::UnicodeString id;
  icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(region), id, status);
  Names names{std::unique_ptr<const icu::TimeZone>(icu::TimeZone::createTimeZone(id)), {}};
  for (std::size_t i = 0; i < 4; ++i) {
    icu::UnicodeString text;
    for (const Source& source : sources) {
      if (U_SUCCESS(status) != 0 && text.isEmpty() != 0) source->getDisplayName(id, types[i / 2][i % 2], present, text);
    }
    std::string& name = text.toUTF8String(names.texts[i / 2][i % 2]);
    if (!name.empty() && name.size() <= max_zone_name_size) continue;
    const std::int32_t offset = (names.rules->getRawOffset() + (i % 2 == 0 ? 0 : names.rules->getDSTSavings())) / 1000;
    name = offset == 0 ? "GMT" : "GMT" + offset_name(offset);
  }
  return names;
}

/// Only regions come here, so there are a few hundred at most.
const Names& names_of(std::string_view name) {
  const std::string region(name);
  static std::mutex mutex;
  static std::map<std::string, Names> loaded;
  const std::scoped_lock lock(mutex);
  const auto found = loaded.find(region);
  return found != loaded.end() ? found->second : loaded.emplace(region, load_names(region)).first->second;
}

/// Where zones share a name, the first is meant. South Georgia is here because the JVM gives it `GST`.
constexpr auto populous_zones = std::to_array<std::string_view>({"America/Los_Angeles",
                                                                 "America/Denver",
                                                                 "America/Chicago",
                                                                 "America/New_York",
                                                                 "America/Halifax",
                                                                 "America/Anchorage",
                                                                 "America/St_Johns",
                                                                 "America/Sao_Paulo",
                                                                 "Pacific/Honolulu",
                                                                 "Europe/London",
                                                                 "Europe/Lisbon",
                                                                 "Europe/Paris",
                                                                 "Europe/Bucharest",
                                                                 "Europe/Moscow",
                                                                 "Africa/Lagos",
                                                                 "Africa/Maputo",
                                                                 "Africa/Nairobi",
                                                                 "Africa/Johannesburg",
                                                                 "Asia/Karachi",
                                                                 "Asia/Kolkata",
                                                                 "Asia/Jakarta",
                                                                 "Asia/Singapore",
                                                                 "Asia/Hong_Kong",
                                                                 "Asia/Shanghai",
                                                                 "Asia/Seoul",
                                                                 "Asia/Tokyo",
                                                                 "Australia/Perth",
                                                                 "Australia/Adelaide",
                                                                 "Australia/Sydney",
                                                                 "Pacific/Auckland",
                                                                 "Atlantic/South_Georgia",
                                                                 "Asia/Dubai",
                                                                 "Etc/UTC"});

/// Every region, the populous ones first.
const std::vector<std::string>& all_zones() {
  static const std::vector<std::string> zones = [] {
    std::vector<std::string> regions(populous_zones.begin(), populous_zones.end());
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::StringEnumeration> ids(
        icu::TimeZone::createTimeZoneIDEnumeration(UCAL_ZONE_TYPE_CANONICAL_LOCATION, nullptr, nullptr, status));
    while (const char* id = ids ? ids->next(nullptr, status) : nullptr) regions.emplace_back(id);
    return regions;
  }();
  return zones;
}

struct NamedZone {
  std::string_view region;
  std::size_t name_size = 0;
};

/// The zone with the longest name that the text starts with.
template <class Regions>
NamedZone find_by_name(const Regions& regions, const Scanner& scanner, bool full) {
  NamedZone best;
  for (const std::string_view region : regions) {
    const Names& names = names_of(region);
    for (const std::string& name : names.texts[full ? 1 : 0]) {
      if (name.size() > best.name_size && Scanner(scanner).skip_word(name)) best = {region, name.size()};
    }
  }
  return best;
}

}  // namespace

std::string_view zone_display_name(const TimeZone& zone, Timestamp instant, bool full) {
  if (zone.id().contains(':') || zone.id() == "Z") return zone.id();
  const Names& names = names_of(zone.id());
  std::int32_t standard = 0;
  std::int32_t saving = 0;
  UErrorCode status = U_ZERO_ERROR;
  names.rules->getOffset(static_cast<UDate>(floor_div(instant.micros, micros_per_milli)), 0, standard, saving, status);
  return names.texts[full ? 1 : 0][saving != 0 ? 1 : 0];
}

std::shared_ptr<const TimeZone> take_region(Scanner& scanner) {
  const std::string_view text = scanner.rest().substr(0, std::min(scanner.rest().find(' '), max_zone_name_size));
  for (std::size_t size = text.size(); size > 0; --size) {
    auto zone = TimeZone::find(text.substr(0, size));
    if (!zone || zone->id() != text.substr(0, size)) continue;
    scanner.take(size);
    return zone;
  }
  return nullptr;
}

std::shared_ptr<const TimeZone> take_zone_display_name(Scanner& scanner, bool full) {
  NamedZone best = find_by_name(populous_zones, scanner, full);
  Scanner ahead = scanner;
  auto region = take_region(ahead);
  const std::size_t id_size = region ? region->id().size() : 0;
  // Loading every zone's names is slow, so it waits for a word that no populous zone's name covers.
  const std::string_view rest = scanner.rest().substr(best.name_size);
  const bool goes_on = !rest.empty() && std::isalpha(static_cast<unsigned char>(rest.front())) != 0;
  if (goes_on && !ahead.done()) best = find_by_name(all_zones(), scanner, full);
  if (id_size > best.name_size) {
    scanner = ahead;
    return region;
  }
  scanner.take(best.name_size);
  return TimeZone::find(best.region);
}

}  // namespace iskra::inline types
