#include "types/time_zone.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unicode/basictz.h>
#include <unicode/tztrans.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "base/names.h"
#include "types/number_text.h"

namespace iskra::inline types {
namespace {

using ZonePtr = std::shared_ptr<const TimeZone>;

// By 2100 only yearly rules are left, and they repeat with the calendar. So the table ends one cycle later.
constexpr std::int64_t cycle_seconds = days_per_400_years * seconds_per_day;
constexpr std::int64_t cycle_start = to_days({2100, 1, 1}) * seconds_per_day;
constexpr std::int64_t table_end = cycle_start + cycle_seconds + 7 * seconds_per_day;

/// The index has an entry for each 2^23 seconds, a quarter of a year.
constexpr int index_shift = 23;

std::int64_t within_table(std::int64_t second) {
  return second < cycle_start + cycle_seconds ? second : cycle_start + (second - cycle_start) % cycle_seconds;
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 28> short_ids = {{
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
}};

/// `+h`, `+hh`, `+hhmm`, `+hhmmss`, `+h:m` or `+h:mm:ss`.
std::optional<std::int32_t> parse_offset(std::string_view text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  Scanner scanner(text.substr(1));
  const bool colons = text.contains(':');
  const bool has_seconds = std::ranges::count(text, ':') == 2;
  const auto next = [&](std::size_t least) -> std::optional<std::int64_t> {
    if (scanner.done()) return 0;
    return colons && !scanner.skip(':') ? std::nullopt : scanner.take_number(least, 2);
  };
  const auto hours = scanner.take_number(1, 2);
  const auto minutes = next(colons && !has_seconds ? 1 : 2);
  const auto seconds = next(2);
  if (!hours || !minutes || !seconds || !scanner.done() || *minutes > 59 || *seconds > 59) return std::nullopt;
  const auto offset = static_cast<std::int32_t>(*hours * 3600 + *minutes * 60 + *seconds);
  if (offset > max_zone_offset) return std::nullopt;
  return text.front() == '-' ? -offset : offset;
}

ZonePtr find_fixed(std::string_view name, std::string_view id) {
  if (id == "Z") return std::make_shared<const TimeZone>(name, "Z", 0);
  for (const std::string_view prefix : {"", "UTC", "GMT", "UT"}) {
    if (!id.starts_with(prefix) || id.empty()) continue;
    const auto offset = id == prefix ? 0 : parse_offset(id.substr(prefix.size()));
    if (!offset) continue;
    const bool bare = *offset == 0 && !prefix.empty();
    return std::make_shared<const TimeZone>(name, std::string(prefix) + (bare ? "" : offset_name(*offset)), *offset);
  }
  return nullptr;
}

ZonePtr load_region(std::string_view name, std::string_view region) {
  const auto is_printable = [](char c) { return c > ' ' && c <= '~'; };
  if (region.size() > max_zone_name_size || !std::ranges::all_of(region, is_printable)) return nullptr;
  if (region == "Factory" || region == "ROC") return nullptr;  // Java leaves these out
  const auto id = icu::UnicodeString::fromUTF8({region.data(), static_cast<std::int32_t>(region.size())});
  icu::UnicodeString canonical;
  UBool is_known = 0;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getCanonicalID(id, canonical, is_known, status);
  if (U_FAILURE(status) != 0 || is_known == 0) return nullptr;

  const std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::createTimeZone(id));
  const auto& rules = dynamic_cast<const icu::BasicTimeZone&>(*zone);
  const auto offset_at = [&](UDate millis) {
    std::int32_t standard = 0;
    std::int32_t saving = 0;
    rules.getOffset(millis, 0, standard, saving, status);
    return (standard + saving) / 1000;
  };
  constexpr UDate before_all_rules = to_days({1700, 1, 1}) * seconds_per_day * 1000;
  std::vector<TimeZone::Transition> transitions;
  icu::TimeZoneTransition next;
  for (UDate at = before_all_rules; at < table_end * 1000 && rules.getNextTransition(at, 0, next) != 0;) {
    at = next.getTime();
    transitions.push_back({static_cast<std::int64_t>(at / 1000), offset_at(at)});
  }
  return std::make_shared<const TimeZone>(name, std::string(region), offset_at(before_all_rules),
                                          std::move(transitions));
}

/// Only real regions are kept, so there are a few hundred at most.
ZonePtr find_region(std::string_view name, std::string_view region) {
  static std::mutex mutex;
  static std::map<std::string_view, ZonePtr> loaded;
  const std::scoped_lock lock(mutex);
  if (const auto found = loaded.find(name); found != loaded.end()) return found->second;
  ZonePtr zone = load_region(name, region);
  if (zone) loaded.emplace(zone->name(), zone);
  return zone;
}

}  // namespace

const ZonePtr& TimeZone::utc() {
  static const auto zone = std::make_shared<const TimeZone>("UTC", "UTC", 0);
  return zone;
}

ZonePtr TimeZone::find(std::string_view name) {
  if (name == "UTC") return utc();
  const auto* known = std::ranges::find(short_ids, name, &decltype(short_ids)::value_type::first);
  const std::string_view id = known == short_ids.end() ? name : known->second;
  if (ZonePtr zone = find_fixed(name, id)) return zone;
  return find_region(name, id);
}

ZonePtr TimeZone::named(std::string_view name) {
  if (ZonePtr zone = find(name)) return zone;
  throw Error("INVALID_TIMEZONE", fmt::format("{} is no time zone. Write a region such as 'Europe/Paris', or an offset "
                                              "between '-18:00' and '+18:00'.",
                                              excerpt(name)));
}

TimeZone::TimeZone(std::string_view name, std::string id, std::int32_t first_offset,
                   std::vector<Transition> transitions)
    : name_(name), id_(std::move(id)), first_offset_(first_offset), transitions_(std::move(transitions)) {
  for (std::size_t passed = 0; passed < transitions_.size(); ++passed) {
    const std::int64_t stretch = (transitions_[passed].instant - transitions_.front().instant) >> index_shift;
    index_.resize(stretch + 1, static_cast<std::uint16_t>(passed));
  }
}

std::size_t TimeZone::transitions_until(std::int64_t second) const {
  if (second < transitions_.front().instant) return 0;
  if (second >= transitions_.back().instant) return transitions_.size();
  std::size_t passed = index_[(second - transitions_.front().instant) >> index_shift];
  passed += transitions_[passed].instant <= second ? 1 : 0;  // the usual one, without a branch
  while (transitions_[passed].instant <= second) ++passed;
  return passed;
}

std::int32_t TimeZone::offset_at_second(std::int64_t second) const {
  const std::size_t passed = transitions_until(within_table(second));
  return passed == 0 ? first_offset_ : transitions_[passed - 1].offset;
}

std::int32_t TimeZone::offset_for(WallClock wall, std::optional<std::int32_t> preferred_offset) const {
  const std::int64_t second = within_table(wall.date.days * seconds_per_day + wall.micros / micros_per_second);
  std::size_t next = transitions_until(second - 2 * seconds_per_day);
  std::int32_t before = next == 0 ? first_offset_ : transitions_[next - 1].offset;
  for (; next < transitions_.size(); ++next) {
    const auto [instant, after] = transitions_[next];
    if (second < instant + std::max(before, after)) {
      const bool overlaps = after < before && second >= instant + after;
      return overlaps && preferred_offset == after ? after : before;
    }
    before = after;
  }
  return before;
}

std::string offset_name(std::int32_t offset) {
  if (offset == 0) return "Z";
  const std::int32_t seconds = std::abs(offset);
  const std::string name = fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60);
  return seconds % 60 == 0 ? name : fmt::format("{}:{:02}", name, seconds % 60);
}

}  // namespace iskra::inline types
