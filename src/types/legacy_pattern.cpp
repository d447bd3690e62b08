#include "types/legacy_pattern.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>
#include <map>
#include <span>

#include "base/error.h"
#include "base/names.h"
#include "base/pattern_size.h"
#include "types/datetime_pattern.h"
#include "types/zone_names.h"

namespace iskra::inline types {
namespace {

constexpr std::array<std::string_view, 2> halves = {"AM", "PM"};
constexpr std::array<std::string_view, 2> eras = {"BC", "AD"};

using Fields = std::map<char, std::int32_t>;

void expect_gregorian(std::int32_t year) {
  if (year < 1583) throw not_implemented("years before 1583 under timeParserPolicy=LEGACY");
}

/// A week starts on a Sunday, and belongs to the year of its Saturday.
Fields numbers_of(WallClock wall) {
  const CivilDate civil = to_civil(wall.date);
  expect_gregorian(civil.year);
  const std::int32_t to_saturday = 6 - (weekday(wall.date) + 1) % 7;
  const Date saturday{wall.date.days + to_saturday};
  const auto millis = static_cast<std::int32_t>(wall.micros / micros_per_milli);
  const std::int32_t hour = millis / 3'600'000;
  return {{'y', civil.year},
          {'Y', to_civil(saturday).year},
          {'M', civil.month},
          {'L', civil.month},
          {'d', civil.day},
          {'D', day_of_year(wall.date)},
          {'w', (day_of_year(saturday) + 6) / 7},
          {'W', (civil.day + to_saturday + 6) / 7},
          {'F', (civil.day + 6) / 7},
          {'u', weekday(wall.date) + 1},
          {'H', hour},
          {'k', (hour + 23) % 24 + 1},
          {'K', hour % 12},
          {'h', (hour + 11) % 12 + 1},
          {'m', millis / 60'000 % 60},
          {'s', millis / 1000 % 60},
          {'S', millis % 1000}};
}

std::string offset_text(std::int32_t offset, char letter, std::size_t count) {
  if (letter == 'X' && offset == 0) return "Z";
  const std::int32_t minutes = std::abs(offset) / 60;
  const std::string hours = fmt::format("{}{:02}", offset < 0 ? '-' : '+', minutes / 60);
  if (letter == 'X' && count == 1) return hours;
  return fmt::format("{}{}{:02}", hours, letter == 'X' && count == 3 ? ":" : "", minutes % 60);
}

// Each of these takes what it reads off the front of the text.

std::optional<std::int32_t> take_number(std::string_view& text, std::size_t most_digits) {
  const std::string_view digits = text.substr(0, most_digits);
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text.remove_prefix(end - digits.begin());
  return number;
}

/// The position of a name, from 1. Its first three letters will do.
std::optional<std::int32_t> take_name(std::string_view& text, std::span<const std::string_view> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const std::string_view name : {names[i], names[i].substr(0, 3)}) {
      if (!same_name(text.substr(0, name.size()), name)) continue;
      text.remove_prefix(name.size());
      return static_cast<std::int32_t>(i + 1);
    }
  }
  return std::nullopt;
}

std::optional<std::int32_t> take_offset(std::string_view& text, char letter, std::size_t count) {
  const auto take = [&text](char c) { return text.starts_with(c) && (text.remove_prefix(1), true); };
  if (letter == 'X' && take('Z')) return 0;
  const int sign = take('-') ? -1 : take('+') ? 1 : 0;
  const auto hours = take_number(text, 2);
  if (sign == 0 || !hours || (letter == 'X' && count == 3 && !take(':'))) return std::nullopt;
  const auto minutes = letter == 'X' && count == 1 ? 0 : take_number(text, 2);
  if (!minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  return sign * (*hours * 3600 + *minutes * 60);
}

/// An offset that may follow GMT. Of the zones' names, only those of UTC are known.
std::optional<std::int32_t> take_zone(std::string_view& text) {
  constexpr std::array<std::string_view, 2> names = {"GMT", "UTC"};
  const bool is_named = take_name(text, names).has_value();
  if (text.starts_with('+') || text.starts_with('-')) return take_offset(text, is_named ? 'X' : 'Z', 3);
  if (is_named) return 0;
  if (text.empty() || is_digit(text.front())) return std::nullopt;
  throw not_implemented("parsing a zone's name under timeParserPolicy=LEGACY");
}

/// Two digits mean a year from 80 before this one to 20 after it.
std::int32_t full_year(std::int32_t digits) {
  const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  const int first = static_cast<int>(today.year()) - 80;
  return first + static_cast<std::int32_t>(floor_mod(digits - first, 100));
}

std::optional<Timestamp> instant_of(const Fields& fields, const TimeZone& zone) {
  const auto get = [&fields](char letter, std::int32_t otherwise) {
    return fields.contains(letter) ? fields.at(letter) : otherwise;
  };
  const std::int32_t month = get('M', get('L', 1));
  const bool by_year_day = fields.contains('D');
  auto date = month >= 1 && month <= 12
                  ? to_date({get('y', 1970), by_year_day ? 1 : month, by_year_day ? 1 : get('d', 1)})
                  : std::nullopt;
  const std::int32_t hour = get('H', get('k', get('K', get('h', 12) % 12) + (get('a', 1) == 2 ? 12 : 0)) % 24);
  if (!date || hour > 23 || get('m', 0) > 59 || get('s', 0) > 59 || get('S', 0) > 999 || get('D', 1) > 366)
    return std::nullopt;
  expect_gregorian(get('G', 2) == 1 ? 0 : get('y', 1970));
  // A weekday alone means the first one of the month.
  if (const std::int32_t day = get('E', get('u', 0)); day != 0 && !fields.contains('d') && !by_year_day)
    date->days += static_cast<std::int32_t>(floor_mod(day - 1 - weekday(*date), 7));
  if (by_year_day) date->days += get('D', 1) - 1;

  const WallClock wall{*date, hour * micros_per_hour + get('m', 0) * micros_per_minute +
                                  get('s', 0) * micros_per_second + get('S', 0) * micros_per_milli};
  // All fields must tell of this one time.
  Fields actual = numbers_of(wall);
  actual.insert({{'E', actual.at('u')}, {'a', hour / 12 + 1}});
  const auto differs = [&](const auto& field) {
    return actual.contains(field.first) && actual.at(field.first) != field.second;
  };
  if (std::ranges::any_of(fields, differs) || actual.at('y') != get('y', 1970)) return std::nullopt;

  const auto micros = to_micros(wall, get('X', get('Z', get('z', 0))));
  if (!micros) return std::nullopt;
  return fields.contains('X') || fields.contains('Z') || fields.contains('z') ? Timestamp{*micros}
                                                                              : zone.to_instant(wall);
}

}  // namespace

bool LegacyPattern::Piece::is_number() const {
  return count > 0 && !std::string_view("aEGXZz").contains(letter) && ((letter != 'M' && letter != 'L') || count < 3);
}

LegacyPattern::LegacyPattern(std::string_view letters, std::shared_ptr<const TimeZone> zone)
    : letters_(letters), zone_(std::move(zone)) {
  check_pattern_size(letters);
  bool is_quoted = false;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    const char c = letters[at];
    if (letters.substr(at, 2) == "''") {
      pieces_.push_back({letters[++at], 0});
    } else if (c == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c | ' ') < 'a' || (c | ' ') > 'z') {
      pieces_.push_back({c, 0});
    } else if (!std::string_view("GyYMLdDwWFuEaHkKhmsSXZz").contains(c)) {
      throw Error("INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
                  fmt::format("The letter `{}` means nothing under timeParserPolicy=LEGACY.", c));
    } else if (at > 0 && letters[at - 1] == c) {
      ++pieces_.back().count;
    } else {
      pieces_.push_back({c, 1});
    }
  }
  if (is_quoted)
    throw Error("INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
                fmt::format("A quote in {} is not closed.", excerpt(letters)));
}

std::string LegacyPattern::format(Timestamp time) const {
  const std::int32_t offset = zone_->offset_at(time);
  const Fields numbers = numbers_of(to_wall_clock(time.micros, offset));
  std::string text;
  for (const Piece& piece : pieces_) {
    const auto [letter, count] = piece;
    if (count == 0) {
      text += letter;
    } else if (piece.is_number()) {
      const bool is_short_year = (letter == 'y' || letter == 'Y') && count == 2;
      text += fmt::format("{:0{}}", is_short_year ? numbers.at(letter) % 100 : numbers.at(letter), count);
    } else if (letter == 'X' || letter == 'Z') {
      text += offset_text(offset, letter, count);
    } else if (letter == 'z') {
      text += zone_display_name(*zone_, time, count > 3);
    } else {
      const std::string_view name = letter == 'G'   ? eras[1]
                                    : letter == 'E' ? weekday_names[numbers.at('u') - 1]
                                    : letter == 'a' ? halves[numbers.at('H') / 12]
                                                    : month_names[numbers.at('M') - 1];
      text += count > 3 ? name : name.substr(0, 3);
    }
  }
  return text;
}

std::optional<Timestamp> LegacyPattern::parse(std::string_view text) const {
  Fields fields;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const auto [letter, count] = pieces_[i];
    if (count == 0) {
      if (!text.starts_with(letter)) return std::nullopt;
      text.remove_prefix(1);
      continue;
    }
    if (std::string_view("YwWF").contains(letter)) {
      throw not_implemented(fmt::format("parsing the pattern letter `{}` under timeParserPolicy=LEGACY", letter));
    }
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
    const std::size_t before = text.size();
    // Only a number that another follows at once has a fixed width.
    const bool is_fixed = i + 1 < pieces_.size() && pieces_[i + 1].is_number();
    const auto value = pieces_[i].is_number()           ? take_number(text, is_fixed ? count : text.size())
                       : letter == 'M' || letter == 'L' ? take_name(text, month_names)
                       : letter == 'E'                  ? take_name(text, weekday_names)
                       : letter == 'a'                  ? take_name(text, halves)
                       : letter == 'G'                  ? take_name(text, eras)
                       : letter == 'X'                  ? take_offset(text, letter, count)
                                                        : take_zone(text);
    if (!value) return std::nullopt;
    fields[letter] = letter == 'y' && count <= 2 && before - text.size() == 2 ? full_year(*value) : *value;
  }
  return instant_of(fields, *zone_);
}

}  // namespace iskra::inline types
