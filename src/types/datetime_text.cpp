#include "types/datetime_text.h"

#include <array>
#include <cstdlib>
#include <utility>

#include "types/number_text.h"

#include "base/names.h"

namespace iskra::inline types {
namespace {

char* write_two_digits(char* out, char separator, std::uint32_t value) {
  out[0] = separator;
  out[1] = static_cast<char>('0' + value / 10);
  out[2] = static_cast<char>('0' + value % 10);
  return out + 3;
}

/// Only a date with all three fields may be followed by more text, after a space or a T.
std::optional<Date> take_date(Scanner& scanner, std::size_t most_year_digits) {
  const int sign = scanner.take_minus() ? -1 : 1;
  const auto next = [&]() -> std::optional<std::int64_t> {
    if (scanner.done()) return 1;
    return scanner.skip('-') ? scanner.take_number(1, 2) : std::nullopt;
  };
  auto year = scanner.take_number(4, most_year_digits);
  auto month = next();
  auto day = next();
  if (!year || !month || !day) return std::nullopt;
  if (!scanner.done() && !scanner.rest().starts_with(' ') && !scanner.rest().starts_with('T')) return std::nullopt;
  return to_date(
      {static_cast<std::int32_t>(sign * *year), static_cast<std::int32_t>(*month), static_cast<std::int32_t>(*day)});
}

/// Only a time with seconds may be followed by more text.
std::optional<std::int64_t> take_time(Scanner& scanner) {
  const auto next = [&]() -> std::optional<std::int64_t> {
    if (scanner.done()) return 0;
    return scanner.skip(':') ? scanner.take_number(1, 2) : std::nullopt;
  };
  auto hour = scanner.take_number(1, 2);
  auto minute = next();
  auto second = next();
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) return std::nullopt;
  const std::int64_t micros = scanner.skip('.') ? fraction_to_micros(scanner.take_digits()) : 0;
  return *hour * micros_per_hour + *minute * micros_per_minute + *second * micros_per_second + micros;
}

}  // namespace

char* write_date(char* out, Date date) {
  const auto [year, month, day] = to_civil(date);
  if (year < 0 || year > 9999) *out++ = year < 0 ? '-' : '+';
  out = write_padded(out, std::abs(year), 4);
  return write_two_digits(write_two_digits(out, '-', month), '-', day);
}

char* write_time(char* out, Time time) {
  const auto seconds = static_cast<std::uint32_t>(time.micros / micros_per_second);
  *out++ = static_cast<char>('0' + seconds / 36'000);
  *out++ = static_cast<char>('0' + seconds / 3600 % 10);
  out = write_two_digits(write_two_digits(out, ':', seconds / 60 % 60), ':', seconds % 60);
  return write_fraction(out, time.micros % micros_per_second);
}

[[gnu::flatten]] char* write_wall_clock(char* out, WallClock wall) {
  out = write_date(out, wall.date);
  *out = ' ';
  return write_time(out + 1, {wall.micros});
}

std::optional<Time> parse_time(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const std::string_view half = text.size() > 2 ? text.substr(text.size() - 2) : "";
  const bool has_half = same_name(half, "am") || same_name(half, "pm");
  const auto parsed = parse_timestamp_text(text.substr(0, text.size() - (has_half ? 2 : 0)));
  if (!parsed || parsed->has_date || parsed->zone) return std::nullopt;
  const std::int64_t micros = parsed->wall.micros;
  if (!has_half) return Time{micros};
  constexpr std::int64_t noon = 12 * micros_per_hour;
  if (micros < micros_per_hour || micros >= noon + micros_per_hour) return std::nullopt;
  return Time{micros % noon + (same_name(half, "pm") ? noon : 0)};
}

[[gnu::flatten]] bool read_date(Date& date, std::string_view text) {
  Scanner scanner(trim_controls(text));
  return assign(date, take_date(scanner, 7));
}

[[gnu::flatten]] std::optional<TimestampText> parse_timestamp_text(std::string_view text) {
  const std::string_view trimmed = trim_controls(text);
  Scanner scanner(trimmed);
  TimestampText parsed{.wall = {{0}}};
  parsed.has_date = !(text.starts_with('T') && scanner.skip('T')) &&
                    !(trimmed.size() > 2 && (trimmed[1] == ':' || trimmed[2] == ':'));
  if (parsed.has_date) {
    auto date = take_date(scanner, 6);
    if (!date) return std::nullopt;
    parsed.wall.date = *date;
    if (scanner.take(1).empty()) return parsed;
  }
  auto time = take_time(scanner);
  if (!time) return std::nullopt;
  parsed.wall.micros = *time;
  if (scanner.done()) return parsed;
  parsed.zone = TimeZone::find(trim_blanks(scanner.rest()));
  return parsed.zone ? std::optional(std::move(parsed)) : std::nullopt;
}

[[gnu::flatten]] bool read_timestamp(Timestamp& time, std::string_view text, const TimeZone& zone, Timestamp now) {
  const auto parsed = parse_timestamp_text(text);
  if (!parsed) return false;
  const TimeZone& meant = parsed->zone ? *parsed->zone : zone;
  return assign(time, meant.to_instant(
                          {parsed->has_date ? parsed->wall.date : meant.to_wall_clock(now).date, parsed->wall.micros}));
}

std::optional<TimestampNtz> parse_timestamp_ntz(std::string_view text, bool allow_zone) {
  const auto parsed = parse_timestamp_text(text);
  if (!parsed || !parsed->has_date || (parsed->zone && !allow_zone)) return std::nullopt;
  return to_timestamp_ntz(parsed->wall);
}

std::optional<Timestamp> parse_special_timestamp(std::string_view text, const TimeZone& zone, Timestamp now) {
  constexpr std::array<std::pair<std::string_view, int>, 3> days = {{{"yesterday", -1}, {"today", 0}, {"tomorrow", 1}}};
  Scanner scanner(trim_blanks(text));
  // A zone may follow. It must exist, but changes nothing.
  const auto ends_well = [&] { return scanner.done() || TimeZone::find(trim_blanks(scanner.rest())) != nullptr; };
  if (scanner.skip_word("now")) return scanner.done() ? std::optional(now) : std::nullopt;
  if (scanner.skip_word("epoch")) return ends_well() ? std::optional(Timestamp{0}) : std::nullopt;
  for (const auto& [word, later] : days) {
    if (!scanner.skip_word(word)) continue;
    return ends_well() ? zone.to_instant({{zone.to_wall_clock(now).date.days + later}}) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace iskra::inline types
