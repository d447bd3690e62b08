// Compiling a pattern, and formatting by it.
#include "types/datetime_pattern.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <cstdlib>

#include "base/names.h"
#include "base/pattern_size.h"
#include "base/text_bytes.h"
#include "types/decimal.h"
#include "types/number_text.h"
#include "types/zone_names.h"

namespace iskra::inline types {
namespace {

using Piece = DatetimePattern::Piece;
using Knows = DatetimePattern::Knows;

struct Letters {
  std::string_view letters;
  std::string_view counts;  // how often one may be repeated
  Knows needs;
  bool parses;
  std::size_t number_size;  // the most bytes that it writes, up to twice repeated
  std::size_t text_size;    // and beyond that
};

constexpr std::array<Letters, 14> known_letters = {{
    {"G", "1234", Knows::date, true, 2, 13},
    {"y", "123456", Knows::date, true, 8, 8},
    {"ML", "1234", Knows::date, true, 2, 9},
    {"d", "12", Knows::date, true, 2, 2},
    {"D", "123", Knows::date, true, 3, 3},
    {"QqE", "1234", Knows::date, false, 3, 11},
    {"F", "1", Knows::date, false, 1, 1},
    {"a", "1", Knows::time, true, 2, 2},
    {"HhKkms", "12", Knows::time, true, 2, 2},
    {"S", "123456789", Knows::time, true, 2, 9},
    {"V", "2", Knows::zone, true, max_zone_name_size, 0},
    {"z", "1234", Knows::zone, true, max_zone_name_size, max_zone_name_size},
    {"O", "14", Knows::zone, true, 12, 12},
    {"XxZ", "12345", Knows::zone, true, 5, 12},
}};

const Letters* describe(char letter) {
  const auto* found =
      std::ranges::find_if(known_letters, [letter](const Letters& known) { return known.letters.contains(letter); });
  return found == known_letters.end() ? nullptr : found;
}

bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

/// Nothing where a quote is not closed. The last piece is only a literal.
std::optional<std::vector<Piece>> split(std::string_view pattern) {
  std::vector<Piece> pieces(1);
  bool quoted = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    // Two quotes stand for one. Of three outside a quotation, the first opens it.
    if (pattern.substr(at).starts_with("''") && (quoted || !pattern.substr(at).starts_with("'''"))) {
      pieces.back().literal += pattern[at++];
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || !(is_letter(c) || std::string_view("[]{}#").contains(c))) {
      pieces.back().literal += c;
    } else {
      const std::size_t end = is_letter(c) ? std::min(pattern.find_first_not_of(c, at), pattern.size()) : at + 1;
      pieces.back().letter = c;
      pieces.back().count = static_cast<int>(std::min<std::size_t>(end - at, 10));
      pieces.emplace_back();
      at = end - 1;
    }
  }
  return quoted ? std::nullopt : std::optional(std::move(pieces));
}

/// What is wrong with the pieces, if anything.
std::optional<std::string> find_fault(const std::vector<Piece>& pieces, DatetimePattern::Use use) {
  constexpr int deepest = 32;
  int depth = 0;
  for (const Piece& piece : pieces) {
    depth += static_cast<int>(piece.letter == '[') - static_cast<int>(piece.letter == ']');
    if (depth < 0 || depth > deepest) return "its square brackets do not pair up";
    if (piece.letter == 0 || piece.letter == '[' || piece.letter == ']') continue;
    const Letters* known = describe(piece.letter);
    if (known == nullptr)
      return fmt::format("`{}` is no pattern letter; put plain text in single quotes", piece.letter);
    if (!known->counts.contains(static_cast<char>('0' + piece.count))) {
      return fmt::format("`{}` cannot be written {} in a row", piece.letter, piece.count == 1 ? "once" : "so often");
    }
    if (use == DatetimePattern::Use::parsing && !known->parses) return fmt::format("`{}` only formats", piece.letter);
  }
  return std::nullopt;
}

/// Spark tells apart the patterns that its version 2 took.
bool was_valid(const std::vector<Piece>& pieces) {
  const auto is_one_of = [](std::string_view letters, char c) { return letters.contains(c); };
  return std::ranges::any_of(pieces, [&](const Piece& piece) { return is_one_of("ec", piece.letter); }) ||
         std::ranges::all_of(pieces, [&](const Piece& piece) {
           return !is_letter(piece.letter) || is_one_of("GyMdkHmsSEDFwWahKzZYuL", piece.letter) ||
                  (piece.letter == 'X' && piece.count <= 3);
         });
}

bool is_number(const Piece& piece) {
  if (piece.letter == 'M' || piece.letter == 'L') return piece.count <= 2;
  if (piece.letter == 'S') return piece.count == 1;
  return std::string_view("yudDHhKkms").contains(piece.letter);
}

bool has_fixed_width(const Piece& piece) { return piece.letter == 'S' || piece.count == (piece.letter == 'D' ? 3 : 2); }

char* write_small(char* out, std::uint32_t value, int count) {
  if (count > 1 || value > 9) *out++ = static_cast<char>('0' + value / 10);
  *out = static_cast<char>('0' + value % 10);
  return out + 1;
}

char* write_year(char* out, std::int32_t year, int count) {
  if (count == 2) return write_small(out, std::abs(year) % 100, 2);
  if (count == 4 && year >= 0 && year <= 9999) return write_small(write_small(out, year / 100, 2), year % 100, 2);
  if (year < 0 || (count >= 4 && year >= powers_of_ten[count])) *out++ = year < 0 ? '-' : '+';
  return write_padded(out, std::abs(year), count);
}

char* write_name(char* out, std::string_view name, int count) {
  return copy_text(count < 4 ? name.substr(0, 3) : name, out);
}

char* write_quarter(char* out, std::uint32_t quarter, int count) {
  constexpr std::array<std::string_view, 4> names = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};
  if (count == 4) return copy_text(names[quarter - 1], out);
  return count == 3 ? write_small(copy_text("Q", out), quarter, 1) : write_small(out, quarter, count);
}

/// `shown` of the hours, minutes and seconds always appear, and up to `allowed` of them where they are not 0.
char* write_offset(char* out, std::int32_t offset, int shown, int allowed, bool colons, int hour_width = 2) {
  const auto seconds = static_cast<std::uint32_t>(std::abs(offset));
  const std::array<std::uint32_t, 3> parts = {seconds / 3600, seconds / 60 % 60, seconds % 60};
  while (allowed > shown && parts[allowed - 1] == 0) --allowed;
  *out++ = offset < 0 ? '-' : '+';
  for (int i = 0; i < allowed; ++i) {
    if (colons && i > 0) *out++ = ':';
    out = write_small(out, parts[i], i == 0 ? hour_width : 2);
  }
  return out;
}

[[gnu::noinline]] char* write_zone(char* out, const Piece& piece, const DatetimePattern::Moment& moment) {
  const int count = piece.count;
  const std::int32_t offset = moment.offset;
  if (piece.letter == 'V') return copy_text(moment.zone->id(), out);
  if (piece.letter == 'z') {
    return copy_text(zone_display_name(*moment.zone, {to_micros(moment.wall, offset).value_or(0)}, count == 4), out);
  }
  if (piece.letter == 'O' || (piece.letter == 'Z' && count == 4)) {
    out = copy_text("GMT", out);
    return offset == 0 ? out : write_offset(out, offset, count == 4 ? 2 : 1, 3, true, count == 4 ? 2 : 1);
  }
  if (piece.letter == 'Z' && count < 4) return write_offset(out, offset, 2, 2, false);
  if (offset == 0 && piece.letter != 'x') return copy_text("Z", out);
  return write_offset(out, offset, count == 1 ? 1 : 2, count < 4 ? 2 : 3, count == 3 || count == 5);
}

char* write_field(char* out, const Piece& piece, const DatetimePattern::Moment& moment, CivilDate date) {
  const int count = piece.count;
  const auto second = [&] { return static_cast<std::uint32_t>(moment.wall.micros / micros_per_second); };
  const bool common_era = date.year > 0;
  // clang-format off
  switch (piece.letter) {
    case 'u': return write_year(out, date.year, count);
    case 'y': return write_year(out, common_era ? date.year : 1 - date.year, count);
    case 'G': return copy_text(count < 4 ? (common_era ? "AD" : "BC") : common_era ? "Anno Domini" : "Before Christ", out);
    case 'Q': case 'q': return write_quarter(out, (date.month + 2) / 3, count);
    case 'M': case 'L':
      return count <= 2 ? write_small(out, date.month, count) : write_name(out, month_names[date.month - 1], count);
    case 'd': return write_small(out, date.day, count);
    case 'D': return write_padded(out, day_of_year(moment.wall.date), count);
    case 'E': return write_name(out, weekday_names[weekday(moment.wall.date)], count);
    case 'F': return write_small(out, (date.day + 6) / 7, count);
    case 'a': return copy_text(second() < seconds_per_day / 2 ? "AM" : "PM", out);
    case 'H': return write_small(out, second() / 3600, count);
    case 'K': return write_small(out, second() / 3600 % 12, count);
    case 'k': return write_small(out, (second() / 3600 + 23) % 24 + 1, count);
    case 'h': return write_small(out, (second() / 3600 + 11) % 12 + 1, count);
    case 'm': return write_small(out, second() / 60 % 60, count);
    case 's': return write_small(out, second() % 60, count);
    case 'S':
      return write_padded(out, moment.wall.micros % micros_per_second * 1000 /
                                   static_cast<std::int64_t>(powers_of_ten[9 - count]), count);
    case 0: case '[': case ']': return out;
    default: return write_zone(out, piece, moment);
  }
  // clang-format on
}

}  // namespace

DatetimePattern::DatetimePattern(std::string_view pattern, Use use) {
  check_pattern_size(pattern);
  auto pieces = split(pattern);
  if (const auto fault = pieces ? find_fault(*pieces, use) : "a quote is not closed") {
    throw Error(pieces && was_valid(*pieces) ? "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
                                             : "INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
                fmt::format("The pattern {} is not valid: {}.{}", excerpt(pattern), *fault,
                            pattern.contains("YY") ? " For the year, write `yyyy`." : ""));
  }
  pieces_ = std::move(*pieces);
  link_pieces();
}

void DatetimePattern::link_pieces() {
  const bool has_era = std::ranges::contains(pieces_, 'G', &Piece::letter);
  std::vector<Piece*> sections;
  Piece* first_number = nullptr;
  for (Piece& piece : pieces_) {
    max_size_ += piece.literal.size();
    if (const Letters* known = describe(piece.letter)) {
      max_size_ += piece.count <= 2 ? known->number_size : known->text_size;
      Knows& needs = sections.empty() ? needs_ : sections.back()->needs;
      needs = std::max(needs, known->needs);
    }
    // Without an era, years go on through 0.
    if (piece.letter == 'y' && !has_era) piece.letter = 'u';

    if (first_number != nullptr && piece.literal.empty() && is_number(piece) && has_fixed_width(piece)) {
      first_number->reserved += piece.count;
    } else {
      // As in Java, a second number of any width leaves no way to tell where the first ends.
      if (first_number != nullptr && piece.literal.empty() && is_number(piece)) first_number->reserved = 0;
      first_number = is_number(piece) ? &piece : nullptr;
    }

    if (piece.letter == '[') sections.push_back(&piece);
    const auto close = [&] {
      sections.back()->length = &piece - sections.back();
      sections.pop_back();
    };
    if (piece.letter == ']' && !sections.empty()) close();
    if (piece.letter != 0) continue;
    // The end of the pattern closes what is still open.
    while (!sections.empty()) close();
  }
}

[[gnu::flatten]] char* DatetimePattern::write(char* out, const Moment& moment, Knows knows) const {
  const CivilDate date = to_civil(moment.wall.date);
  const Piece* const end = pieces_.data() + pieces_.size();
  for (const Piece* piece = pieces_.data(); piece < end; ++piece) {
    if (piece->literal.size() == 1) {
      *out++ = piece->literal.front();
    } else if (!piece->literal.empty()) {
      out = copy_text(piece->literal, out);
    }
    out = write_field(out, *piece, moment, date);
    if (piece->needs > knows) piece += piece->length;
  }
  return out;
}

bool DatetimePattern::append(std::string& out, const Moment& moment, Knows knows) const {
  if (needs_ > knows) return false;
  const std::size_t start = out.size();
  out.resize(start + max_size_);
  out.resize(write(out.data() + start, moment, knows) - out.data());
  return true;
}

void DatetimePattern::format(std::string& out, Timestamp instant, const TimeZone& zone) const {
  const std::int32_t offset = zone.offset_at(instant);
  append(out, {to_wall_clock(instant.micros, offset), &zone, offset}, Knows::zone);
}

bool DatetimePattern::format(std::string& out, TimestampNtz wall) const {
  return append(out, {to_wall_clock(wall.micros)}, Knows::time);
}

bool DatetimePattern::format(std::string& out, Date date) const { return append(out, {{date}}, Knows::date); }

}  // namespace iskra::inline types
