// Parsing by a pattern: strict about widths and ranges, and indifferent to case.
#include <algorithm>
#include <span>

#include "types/datetime_pattern.h"
#include "types/number_text.h"
#include "types/zone_names.h"

namespace iskra::inline types {
namespace {

using Piece = DatetimePattern::Piece;

enum class Part : std::uint8_t {
  era,
  year,
  year_of_era,
  month,
  day,
  day_of_year,
  afternoon,
  hour,
  hour_of_half,
  minute,
  second,
  micros,
  offset,
};

/// What a text has said so far. A part may be said again, but not contradicted.
class Said {
 public:
  [[nodiscard]] bool has(Part part) const { return (known_ >> static_cast<int>(part) & 1) != 0; }
  [[nodiscard]] std::int32_t get(Part part, std::int32_t fallback = 0) const {
    return has(part) ? values_[static_cast<std::size_t>(part)] : fallback;
  }
  bool set(Part part, std::int32_t value) {
    const bool agrees = get(part, value) == value;
    values_[static_cast<std::size_t>(part)] = value;
    known_ |= 1 << static_cast<int>(part);
    return agrees;
  }

  std::shared_ptr<const TimeZone> zone;
  /// A number out of range still matches, so an optional section keeps it.
  bool out_of_range = false;

 private:
  std::array<std::int32_t, static_cast<std::size_t>(Part::offset) + 1> values_{};
  int known_ = 0;
};

/// A number of `least` to `most` digits that leaves the piece's reserved ones.
std::optional<std::int64_t> take_number(Scanner& scanner, const Piece& piece, std::size_t least, std::size_t most) {
  if (piece.reserved != 0) {
    const std::size_t digits = Scanner(scanner).take_digits(most + piece.reserved).size();
    most = std::max(least + piece.reserved, digits) - piece.reserved;
  }
  return scanner.take_number(least, most);
}

constexpr std::size_t any_width = 18;

/// `cycle` turns the hour 12 or 24 into 0.
bool read_number(Scanner& scanner, const Piece& piece, Said& said, Part part, int least, int most, int cycle = 0) {
  const std::size_t widest = piece.count == 1 ? any_width : part == Part::day_of_year ? 3 : 2;
  auto value = take_number(scanner, piece, piece.count, widest);
  if (!value) return false;
  said.out_of_range = said.out_of_range || *value < least || *value > most;
  return said.set(part, static_cast<std::int32_t>(*value == cycle ? 0 : *value));
}

bool read_year(Scanner& scanner, const Piece& piece, Said& said) {
  const Part part = piece.letter == 'u' ? Part::year : Part::year_of_era;
  if (piece.count == 2) {
    auto year = scanner.take_number(2, 2);
    return year && said.set(part, static_cast<std::int32_t>(2000 + *year));
  }
  // From four letters on, a year with more digits than that has a sign, and no other has a plus.
  const bool plus = piece.count >= 4 && scanner.skip('+');
  const bool minus = !plus && scanner.skip('-');
  const std::size_t before = scanner.rest().size();
  auto year = take_number(scanner, piece, piece.count, any_width);
  const bool is_long = before - scanner.rest().size() > static_cast<std::size_t>(piece.count);
  if (!year || *year > 999'999'999 || (minus && *year == 0) || (piece.count >= 4 && !minus && plus != is_long))
    return false;
  return said.set(part, static_cast<std::int32_t>(minus ? -*year : *year));
}

/// The part's value is the name's position plus `first`.
bool read_name(Scanner& scanner, std::span<const std::string_view> names, std::size_t size, Said& said, Part part,
               int first = 0) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return scanner.skip_word(name.substr(0, size)); });
  return found != names.end() && said.set(part, first + static_cast<std::int32_t>(found - names.begin()));
}

/// `needed` of the hours, minutes and seconds must be there, and `allowed` may.
std::optional<std::int32_t> take_offset(Scanner& scanner, int needed, int allowed, bool colons,
                                        std::size_t hour_width = 2) {
  if (!scanner.rest().starts_with('+') && !scanner.rest().starts_with('-')) return std::nullopt;
  const int sign = scanner.take_minus() ? -1 : 1;
  std::int32_t seconds = 0;
  for (int i = 0, size = 3600; i < allowed; ++i, size /= 60) {
    Scanner ahead = scanner;
    const auto part =
        i > 0 && colons && !ahead.skip(':') ? std::nullopt : ahead.take_number(i == 0 ? hour_width : 2, 2);
    if (!part || *part > 59) {
      if (i < needed) return std::nullopt;
      break;
    }
    seconds += static_cast<std::int32_t>(*part) * size;
    scanner = ahead;
  }
  return seconds <= max_zone_offset ? std::optional(sign * seconds) : std::nullopt;
}

std::optional<std::int32_t> take_any_offset(Scanner& scanner, const Piece& piece) {
  const int count = piece.count;
  if (piece.letter == 'O' || (piece.letter == 'Z' && count == 4)) {
    if (!scanner.skip_word("gmt")) return std::nullopt;
    if (!scanner.rest().starts_with('+') && !scanner.rest().starts_with('-')) return 0;
    return count == 4 ? take_offset(scanner, 2, 3, true) : take_offset(scanner, 1, 3, true, 1);
  }
  if (piece.letter == 'Z' && count < 4) return take_offset(scanner, 2, 2, false);
  if (piece.letter != 'x' && scanner.skip_word("z")) return 0;
  return take_offset(scanner, count == 1 ? 1 : 2, count < 4 ? 2 : 3, count == 3 || count == 5);
}

[[gnu::noinline]] bool read_zone(Scanner& scanner, const Piece& piece, Said& said) {
  if (piece.letter != 'V' && piece.letter != 'z') {
    const auto offset = take_any_offset(scanner, piece);
    return offset && said.set(Part::offset, *offset);
  }
  Scanner ahead = scanner;
  const bool prefixed = ahead.skip_word("utc") || ahead.skip_word("gmt") || ahead.skip_word("ut");
  Scanner after_prefix = ahead;
  if (const auto offset = take_offset(ahead, 2, 3, true); offset || prefixed) {
    scanner = offset ? ahead : after_prefix;
    said.zone = offset ? TimeZone::find(offset_name(*offset)) : TimeZone::utc();
  } else {
    said.zone = piece.letter == 'z' ? take_zone_display_name(scanner, piece.count == 4) : take_region(scanner);
  }
  return said.zone != nullptr;
}

[[gnu::flatten]] inline bool read_field(Scanner& scanner, const Piece& piece, Said& said) {
  constexpr std::array<std::string_view, 2> halves = {"am", "pm"};
  constexpr std::array<std::string_view, 2> eras = {"bc", "ad"};
  constexpr std::array<std::string_view, 2> long_eras = {"before christ", "anno domini"};
  constexpr std::size_t whole = std::string_view::npos;
  // clang-format off
  switch (piece.letter) {
    case 'u': case 'y': return read_year(scanner, piece, said);
    case 'G': return read_name(scanner, piece.count < 4 ? eras : long_eras, whole, said, Part::era);
    case 'M': case 'L':
      if (piece.count <= 2) return read_number(scanner, piece, said, Part::month, 1, 12);
      return read_name(scanner, month_names, piece.count == 3 ? 3 : whole, said, Part::month, 1);
    case 'd': return read_number(scanner, piece, said, Part::day, 1, 31);
    case 'D': return read_number(scanner, piece, said, Part::day_of_year, 1, 366);
    case 'a': return read_name(scanner, halves, whole, said, Part::afternoon);
    case 'H': return read_number(scanner, piece, said, Part::hour, 0, 23);
    case 'k': return read_number(scanner, piece, said, Part::hour, 1, 24, 24);
    case 'K': return read_number(scanner, piece, said, Part::hour_of_half, 0, 11);
    case 'h': return read_number(scanner, piece, said, Part::hour_of_half, 1, 12, 12);
    case 'm': return read_number(scanner, piece, said, Part::minute, 0, 59);
    case 's': return read_number(scanner, piece, said, Part::second, 0, 59);
    case 'S': {
      const std::string_view digits = scanner.take_digits(piece.count);
      return !digits.empty() && said.set(Part::micros, static_cast<std::int32_t>(fraction_to_micros(digits)));
    }
    case 0: case ']': return true;
    default: return read_zone(scanner, piece, said);
  }
  // clang-format on
}

bool read_pieces(Scanner& scanner, std::span<const Piece> pieces, Said& said) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    if (!scanner.skip_word(piece.literal)) return false;
    if (piece.letter != '[') {
      if (!read_field(scanner, piece, said)) return false;
      continue;
    }
    Scanner ahead = scanner;
    if (Said more = said; read_pieces(ahead, pieces.subspan(i + 1, piece.length), more)) {
      scanner = ahead;
      said = std::move(more);
    }
    i += piece.length;
  }
  return true;
}

bool resolve_date(Date& date, const Said& said) {
  std::int32_t year = said.get(Part::year, 1970);
  if (said.has(Part::year_of_era) && said.has(Part::era)) {
    year = said.get(Part::year_of_era);
    if (year < 1) return false;
    if (said.get(Part::era) == 0) year = 1 - year;
  }
  const bool by_year = said.has(Part::day_of_year);
  const CivilDate written = by_year ? CivilDate{year, 1, said.get(Part::day_of_year)}
                                    : CivilDate{year, said.get(Part::month, 1), said.get(Part::day, 1)};
  const std::int64_t days = to_days(written);
  date.days = static_cast<std::int32_t>(days);
  if (!by_year) return date.days == days && exists(written);
  const CivilDate civil = to_civil(date);
  return civil.year == year && civil.month == said.get(Part::month, civil.month) &&
         civil.day == said.get(Part::day, civil.day);
}

bool read_wall_clock(WallClock& wall, std::string_view text, std::span<const Piece> pieces, Said& said) {
  Scanner scanner(text);
  if (!read_pieces(scanner, pieces, said) || !scanner.done() || said.out_of_range) return false;
  const std::int32_t hour = said.get(Part::hour, 12 * said.get(Part::afternoon) + said.get(Part::hour_of_half));
  wall.micros = hour * micros_per_hour + said.get(Part::minute) * micros_per_minute +
                said.get(Part::second) * micros_per_second + said.get(Part::micros);
  return resolve_date(wall.date, said) && said.set(Part::afternoon, hour / 12) &&
         said.set(Part::hour_of_half, hour % 12);
}

}  // namespace

std::optional<Timestamp> DatetimePattern::parse_timestamp(std::string_view text, const TimeZone& zone) const {
  Said said;
  WallClock wall{};
  if (!read_wall_clock(wall, text, pieces_, said)) return std::nullopt;
  if (said.zone) return said.zone->to_instant(wall);
  if (!said.has(Part::offset) && !zone.is_fixed()) return zone.to_instant(wall);
  if (auto micros = to_micros(wall, said.get(Part::offset, zone.offset_at({})))) return Timestamp{*micros};
  return std::nullopt;
}

std::optional<TimestampNtz> DatetimePattern::parse_timestamp_ntz(std::string_view text, bool allow_zone) const {
  Said said;
  WallClock wall{};
  if (!read_wall_clock(wall, text, pieces_, said)) return std::nullopt;
  return allow_zone || !(said.zone || said.has(Part::offset)) ? to_timestamp_ntz(wall) : std::nullopt;
}

std::optional<Time> DatetimePattern::parse_time(std::string_view text) const {
  const auto has_letter = [this](std::string_view letters) {
    return std::ranges::any_of(pieces_, [=](const Piece& piece) { return letters.contains(piece.letter); });
  };
  Said said;
  WallClock wall{};
  const bool tells_hour = has_letter("Hk") || (has_letter("hK") && has_letter("a"));
  return tells_hour && read_wall_clock(wall, text, pieces_, said) ? std::optional(Time{wall.micros}) : std::nullopt;
}

std::optional<Date> DatetimePattern::parse_date(std::string_view text) const {
  Said said;
  WallClock wall{};
  return read_wall_clock(wall, text, pieces_, said) ? std::optional(wall.date) : std::nullopt;
}

}  // namespace iskra::inline types
