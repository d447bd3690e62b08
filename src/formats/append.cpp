#include "formats/append.h"

#include <iskra/error.h>

#include <charconv>
#include <utility>

#include "types/decimal.h"
#include "types/interval_text.h"

namespace iskra::inline formats {
namespace {

template <class T>
bool append_narrowed(Builder& out, std::optional<std::int64_t> value) {
  if (!value || !std::in_range<T>(*value)) return false;
  out.append(static_cast<T>(*value));
  return true;
}

}  // namespace

std::optional<std::int64_t> parse_bare_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

bool append_integer(Builder& out, std::string_view text, Kind kind) {
  auto value = parse_bare_integer(text);
  if (kind == Kind::int64) return append_if_any(out, value);
  if (kind == Kind::int32) return append_narrowed<std::int32_t>(out, value);
  return kind == Kind::int16 ? append_narrowed<std::int16_t>(out, value) : append_narrowed<std::int8_t>(out, value);
}

bool append_parsed_decimal(Builder& out, std::string_view text, const Type& type) {
  std::string without_commas;
  if (text.contains(',')) {
    std::erase(without_commas = text, ',');
    text = without_commas;
  }
  auto number = parse_decimal(text);
  return number && append_if_any(out, number->digits(type.precision(), type.scale()));
}

bool append_time(Builder& out, std::string_view text, const Type& type, const TimeReader& times) {
  if (type.is(Kind::time))
    throw Error("UNSUPPORTED_DATATYPE", "Spark reads no TIME from text. Read a STRING and cast it.");
  if (type.is(Kind::date)) return append_if_any(out, times.date(text));
  if (type.is(Kind::timestamp)) return append_if_any(out, times.timestamp(text));
  if (type.is(Kind::timestamp_ntz)) return append_if_any(out, times.timestamp_ntz(text));
  if (type.is(Kind::interval)) return append_if_any(out, parse_interval(text));
  auto count = parse_interval(text, type);
  return type.is(Kind::day_time) ? append_if_any(out, count) : append_narrowed<std::int32_t>(out, count);
}

}  // namespace iskra::inline formats
