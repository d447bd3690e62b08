// Time zones, with Java's names and its rules for daylight-saving gaps and overlaps.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/calendar.h"

namespace iskra::inline types {

inline constexpr std::int32_t max_zone_offset = 18 * 3600;
inline constexpr std::size_t max_zone_name_size = 48;

/// An immutable zone. Offsets are seconds ahead of UTC.
class TimeZone {
 public:
  static const std::shared_ptr<const TimeZone>& utc();
  /// The zone of an IANA name, one of Java's short ids (`PST`) or an offset (`+2`, `-08:00`, `GMT+1`); otherwise null.
  static std::shared_ptr<const TimeZone> find(std::string_view name);
  /// The same, but throws `INVALID_TIMEZONE`.
  static std::shared_ptr<const TimeZone> named(std::string_view name);

  /// From `instant`, in seconds since 1970, the offset is `offset`.
  struct Transition {
    std::int64_t instant;
    std::int32_t offset;
  };
  TimeZone(std::string_view name, std::string id, std::int32_t first_offset, std::vector<Transition> transitions = {});

  /// The name by which it was found.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Java's id: `America/Los_Angeles` for `PST`, `+02:00` for `+2`.
  [[nodiscard]] const std::string& id() const { return id_; }
  /// Whether the offset never changes.
  [[nodiscard]] bool is_fixed() const { return transitions_.empty(); }

  [[nodiscard]] std::int32_t offset_at(Timestamp instant) const {
    return is_fixed() ? first_offset_ : offset_at_second(floor_div(instant.micros, micros_per_second));
  }
  [[nodiscard]] WallClock to_wall_clock(Timestamp instant) const {
    return iskra::to_wall_clock(instant.micros, offset_at(instant));
  }

  /// Nothing where the instant does not fit. A time in a gap moves forward by the gap's length. A time that occurs
  /// twice is the earlier instant, unless the later one has the `preferred_offset`.
  [[nodiscard, gnu::always_inline]] std::optional<Timestamp> to_instant(
      WallClock wall, std::optional<std::int32_t> preferred_offset = {}) const {
    auto micros = to_micros(wall, is_fixed() ? first_offset_ : offset_for(wall, preferred_offset));
    return micros ? std::optional(Timestamp{*micros}) : std::nullopt;
  }

 private:
  [[nodiscard]] std::size_t transitions_until(std::int64_t second) const;
  [[nodiscard]] std::int32_t offset_at_second(std::int64_t second) const;
  [[nodiscard]] std::int32_t offset_for(WallClock wall, std::optional<std::int32_t> preferred_offset) const;

  std::string name_;
  std::string id_;
  std::int32_t first_offset_;
  std::vector<Transition> transitions_;
  std::vector<std::uint16_t> index_;  // the transitions before each stretch of time
};

/// `+02:00`, `-00:00:30` or `Z`.
std::string offset_name(std::int32_t offset);

}  // namespace iskra::inline types
