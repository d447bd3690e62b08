// The last step of reading a value from CSV or JSON. Each function appends nothing where it returns false.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/time_formats.h"
#include "vector/builder.h"

namespace iskra::inline formats {

template <class T>
bool append_if_any(Builder& out, const std::optional<T>& value) {
  if (value) out.append(*value);
  return value.has_value();
}

/// Digits with an optional sign, and nothing else.
std::optional<std::int64_t> parse_bare_integer(std::string_view text);

bool append_integer(Builder& out, std::string_view text, Kind kind);
/// Rounds half up to the type's scale. Commas are ignored.
bool append_parsed_decimal(Builder& out, std::string_view text, const Type& type);
/// A date, a timestamp or an interval.
bool append_time(Builder& out, std::string_view text, const Type& type, const TimeReader& times);

}  // namespace iskra::inline formats
