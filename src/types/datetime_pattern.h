// Java's pattern letters, such as `yyyy-MM-dd HH:mm`, as Spark allows them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/time_zone.h"

namespace iskra {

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

  /// Nothing where the whole text does not match or names no real time. Missing fields are those of 1970-01-01.
  [[nodiscard]] std::optional<Timestamp> parse_timestamp(std::string_view text, const TimeZone& zone) const;
  [[nodiscard]] std::optional<TimestampNtz> parse_timestamp_ntz(std::string_view text, bool allow_zone = true) const;
  [[nodiscard]] std::optional<Date> parse_date(std::string_view text) const;

  /// Whether Spark 2's lenient parser reads a text that this one does not. Spark then raises
  /// `INCONSISTENT_BEHAVIOR_CROSS_VERSION` in every mode, rather than give NULL.
  [[nodiscard]] bool old_parser_accepts(std::string_view text) const;

  /// A run of one letter, a literal text (letter 0), or the start or end of an optional section.
  struct Piece {
    char letter = 0;
    int count = 0;
    std::string text;
  };

 private:
  std::string pattern_;
  std::vector<Piece> pieces_;
};

}  // namespace iskra
