// Dates and times in CSV and JSON, by the options dateFormat, timestampFormat, timestampNTZFormat and timeZone.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/options.h"
#include "types/datetime_pattern.h"
#include "types/settings.h"
#include "vector/vector.h"

namespace iskra::inline formats {

class TimeWriter {
 public:
  /// With `exact`, a timestamp without a format keeps its microseconds, where Spark writes only milliseconds.
  TimeWriter(const FormatOptions& options, const Settings& settings, bool exact);

  void append(std::string& out, Cell value, Kind kind) const;
  [[nodiscard]] const TimeZone& zone() const { return *zone_; }

 private:
  std::shared_ptr<const TimeZone> zone_;
  std::optional<DatetimePattern> date_;
  std::optional<DatetimePattern> timestamp_;
  std::optional<DatetimePattern> timestamp_ntz_;
};

/// Without a format, a text is read as a cast reads it.
class TimeReader {
 public:
  TimeReader(const FormatOptions& options, const Settings& settings);

  /// With `fall_back`, a text that does not match the format is also read as a cast reads it. Inference does without.
  [[nodiscard]] std::optional<Date> date(std::string_view text, bool fall_back = true) const;
  [[nodiscard]] std::optional<Timestamp> timestamp(std::string_view text, bool fall_back = true) const;
  [[nodiscard]] std::optional<TimestampNtz> timestamp_ntz(std::string_view text) const;

  [[nodiscard]] bool has_date_format() const { return date_.has_value(); }
  [[nodiscard]] bool has_timestamp_format() const { return timestamp_.has_value(); }

 private:
  std::shared_ptr<const TimeZone> zone_;
  std::optional<DatetimePattern> date_;
  std::optional<DatetimePattern> timestamp_;
  std::optional<DatetimePattern> timestamp_ntz_;
  bool falls_back_;
};

}  // namespace iskra::inline formats
