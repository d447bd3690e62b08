#include "formats/time_formats.h"

#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/error.h"
#include "types/datetime_text.h"

namespace iskra::inline formats {
namespace {

using Use = DatetimePattern::Use;

std::shared_ptr<const TimeZone> zone_of(const FormatOptions& options, const Settings& settings) {
  options.allow_only("locale", {"en-US", "en"});
  if (settings.timestamp_is_ntz) throw not_implemented("CSV, JSON and XML under timestampType=TIMESTAMP_NTZ");
  if (settings.has_legacy_time_patterns && (options.find("dateFormat") || options.find("timestampFormat"))) {
    throw not_implemented("the options dateFormat and timestampFormat under timeParserPolicy=LEGACY");
  }
  const auto name = options.find("timeZone");
  return name ? TimeZone::named(*name) : settings.zone;
}

std::optional<DatetimePattern> pattern_of(const FormatOptions& options, std::string_view key, Use use) {
  const auto pattern = options.find(key);
  return pattern ? std::optional(DatetimePattern(*pattern, use)) : std::nullopt;
}

void append_iso(std::string& out, WallClock wall) {
  std::array<char, max_datetime_size> text{};
  char* end = write_wall_clock(text.data(), wall);
  std::replace(text.data(), end, ' ', 'T');
  out.append(text.data(), end);
}

Timestamp clock_now() {
  return {std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch()).count()};
}

}  // namespace

TimeWriter::TimeWriter(const FormatOptions& options, const Settings& settings, bool exact)
    : zone_(zone_of(options, settings)),
      date_(pattern_of(options, "dateFormat", Use::formatting)),
      timestamp_(pattern_of(options, "timestampFormat", Use::formatting)),
      timestamp_ntz_(pattern_of(options, "timestampNTZFormat", Use::formatting)) {
  if (!exact && !timestamp_) timestamp_.emplace("yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX", Use::formatting);
  if (!exact && !timestamp_ntz_) timestamp_ntz_.emplace("yyyy-MM-dd'T'HH:mm:ss.SSS", Use::formatting);
}

void TimeWriter::append(std::string& out, Cell value, Kind kind) const {
  bool fits = true;
  if (kind == Kind::date && date_) {
    fits = date_->format(out, value.as<Date>());
  } else if (kind == Kind::date) {
    std::array<char, max_datetime_size> text{};
    out.append(text.data(), write_date(text.data(), value.as<Date>()));
  } else if (kind == Kind::timestamp && timestamp_) {
    timestamp_->format(out, value.as<Timestamp>(), *zone_);
  } else if (kind == Kind::timestamp) {
    append_iso(out, zone_->to_wall_clock(value.as<Timestamp>()));
    out += offset_name(zone_->offset_at(value.as<Timestamp>()));
  } else if (timestamp_ntz_) {
    fits = timestamp_ntz_->format(out, value.as<TimestampNtz>());
  } else {
    append_iso(out, to_wall_clock(value.as<TimestampNtz>().micros));
  }
  if (!fits) throw Error("INVALID_OPTIONS.VALUE", "A format asks for a time or a zone that its values do not have.");
}

TimeReader::TimeReader(const FormatOptions& options, const Settings& settings)
    : zone_(zone_of(options, settings)),
      date_(pattern_of(options, "dateFormat", Use::parsing)),
      timestamp_(pattern_of(options, "timestampFormat", Use::parsing)),
      timestamp_ntz_(pattern_of(options, "timestampNTZFormat", Use::parsing)),
      falls_back_(options.flag("enableDateTimeParsingFallback", false)) {}

std::optional<Date> TimeReader::date(std::string_view text, bool fall_back) const {
  const auto matched = date_ ? date_->parse_date(text) : std::nullopt;
  return matched || (date_ && !(fall_back && falls_back_)) ? matched : parse_date(text);
}

std::optional<Timestamp> TimeReader::timestamp(std::string_view text, bool fall_back) const {
  const auto matched = timestamp_ ? timestamp_->parse_timestamp(text, *zone_) : std::nullopt;
  if (matched || (timestamp_ && !(fall_back && falls_back_))) return matched;
  // Only a time without a date needs the clock.
  const bool has_date = text.size() > 4 && text[4] == '-' && text[1] != ':';
  return parse_timestamp(text, *zone_, has_date ? Timestamp{0} : clock_now());
}

std::optional<TimestampNtz> TimeReader::timestamp_ntz(std::string_view text) const {
  return timestamp_ntz_ ? timestamp_ntz_->parse_timestamp_ntz(text, false) : parse_timestamp_ntz(text, false);
}

}  // namespace iskra::inline formats
