// Java's pattern letters, such as `yyyy-MM-dd HH:mm`, as Spark allows them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/time_zone.h"

namespace iskra::inline types {

/// The first three letters are the short names.
inline constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> weekday_names = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};

/// A compiled pattern. It is immutable, so threads share it.
class DatetimePattern {
 public:
  enum class Use : std::uint8_t { formatting, parsing };

  /// Throws Spark's error for a pattern that is not valid for this use.
  DatetimePattern(std::string_view pattern, Use use);

  /// Each appends to `out`. Without a zone, it returns false where the pattern needs one; for a date, also a time.
  void format(std::string& out, Timestamp instant, const TimeZone& zone) const;
  [[nodiscard]] bool format(std::string& out, TimestampNtz wall) const;
  [[nodiscard]] bool format(std::string& out, Date date) const;

  /// Writes at most `max_size()` bytes at `out`, and returns the end. `offset` is the zone's at that time.
  char* write(char* out, WallClock wall, const TimeZone& zone, std::int32_t offset) const {
    return write(out, {wall, &zone, offset}, Knows::zone);
  }
  [[nodiscard]] std::size_t max_size() const { return max_size_; }

  /// Nothing where the whole text does not match or names no real time. Missing fields are those of 1970-01-01.
  [[nodiscard]] std::optional<Timestamp> parse_timestamp(std::string_view text, const TimeZone& zone) const;
  [[nodiscard]] std::optional<TimestampNtz> parse_timestamp_ntz(std::string_view text, bool allow_zone = true) const;
  [[nodiscard]] std::optional<Date> parse_date(std::string_view text) const;
  /// The text must tell the hour.
  [[nodiscard]] std::optional<Time> parse_time(std::string_view text) const;

  /// How much a value tells. Each includes those before it.
  enum class Knows : std::uint8_t { date, time, zone };

  /// A literal text, and then a run of one letter, a bracket, or nothing.
  struct Piece {
    std::string literal;
    char letter = 0;
    int count = 0;
    /// The digits that a number of any width leaves to the numbers of fixed width right after it.
    std::size_t reserved = 0;
    /// For `[`: the pieces up to its `]`, and what they need.
    std::size_t length = 0;
    Knows needs = Knows::date;
  };

  struct Moment {
    WallClock wall;
    const TimeZone* zone = nullptr;
    std::int32_t offset = 0;
  };

 private:
  void link_pieces();
  char* write(char* out, const Moment& moment, Knows knows) const;
  bool append(std::string& out, const Moment& moment, Knows knows) const;

  std::vector<Piece> pieces_;
  Knows needs_ = Knows::date;
  std::size_t max_size_ = 8;  // `write_padded` may write past a number's end
};

}  // namespace iskra::inline types
