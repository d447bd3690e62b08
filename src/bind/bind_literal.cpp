#include "bind/bind_literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/hex.h"
#include "base/names.h"
#include "types/datetime_text.h"
#include "types/decimal.h"
#include "types/interval_text.h"
#include "types/number_text.h"
#include "vector/value_text.h"

namespace iskra::inline bind {
namespace {

Bound named(NodePtr node, std::string display) {
  return {.node = std::move(node), .display = std::move(display), .is_literal = true};
}

/// The literal under the name that Spark gives its value, whatever way it was written.
Bound named(NodePtr node, const TimeZone& zone = *TimeZone::utc()) {
  std::string text;
  append_text(text, node->constant(), node->type, TextStyle::legacy_cast, zone);
  if (node->type.is_datetime()) text = fmt::format("{} '{}'", node->type.to_sql(), text);
  return named(std::move(node), std::move(text));
}

[[noreturn]] void refuse_range(std::string_view text, const Type& type) {
  throw Error("INVALID_NUMERIC_LITERAL_RANGE", fmt::format("{} does not fit in {}.", excerpt(text), type.to_sql()));
}

template <class Integer>
NodePtr integer_literal(std::string_view text) {
  const auto value = parse_integer(text);
  if (!value || *value != static_cast<Integer>(*value)) refuse_range(text, kind_of<Integer>);
  return make_literal(static_cast<Integer>(*value));
}

template <class Float>
NodePtr floating_literal(std::string_view text, std::optional<Float> value) {
  // The greatest FLOAT is compared as a DOUBLE, so a text that would round down to it is too large.
  if (!value || std::abs(parse_double(text).value_or(0)) > std::numeric_limits<Float>::max()) {
    refuse_range(text, kind_of<Float>);
  }
  return make_literal(*value);
}

NodePtr decimal_literal(std::string_view text) {
  const auto number = parse_decimal(text);
  if (!number) refuse_range(text, Kind::decimal);
  const std::int64_t scale = std::max<std::int64_t>(number->scale(), 0);
  const std::int64_t precision = std::max(number->precision() + scale - number->scale(), scale);
  const auto bounded = [](std::int64_t count) {
    return static_cast<int>(std::min<std::int64_t>(count, std::numeric_limits<int>::max()));
  };
  const Type type = Type::decimal(bounded(precision), bounded(scale));
  return make_literal(number->digits(type.precision(), type.scale()).value_or(0), type);
}

NodePtr number_literal(std::string_view text) {
  const std::size_t end = text.find_last_of("0123456789.") + 1;
  const std::string suffix = ascii_lower(text.substr(end));
  text = text.substr(0, end);
  if (suffix == "y") return integer_literal<std::int8_t>(text);
  if (suffix == "s") return integer_literal<std::int16_t>(text);
  if (suffix == "l") return integer_literal<std::int64_t>(text);
  if (suffix == "f") return floating_literal(text, parse_float(text));
  if (suffix == "bd") return decimal_literal(text);
  if (suffix == "d" || text.find_first_of("eE") != std::string::npos) return floating_literal(text, parse_double(text));
  const auto value = parse_integer(text);
  if (!value) return decimal_literal(text);
  return *value == static_cast<std::int32_t>(*value) ? make_literal(static_cast<std::int32_t>(*value))
                                                     : make_literal(*value);
}

NodePtr ansi_interval(std::int64_t count, const Type& type) {
  return type.is(Kind::year_month) ? make_literal(static_cast<std::int32_t>(count), type) : make_literal(count, type);
}

NodePtr ansi_interval(const IntervalText& text) {
  const Type type = Type::interval(text.first, text.last);
  if (text.last <= IntervalUnit::month) return ansi_interval(text.interval.months, type);
  if (text.first <= IntervalUnit::month) {
    throw Error(
        "INVALID_INTERVAL_FORMAT.MIXED_UNITS",
        "An interval literal has either years and months, or days and shorter units. make_interval takes both.");
  }
  const auto micros = to_micros({{text.interval.days}, text.interval.micros});
  if (!micros) throw Error("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "The interval is too long.");
  return ansi_interval(*micros, type);
}

/// The constant, or null where the text is not of the type.
NodePtr datetime_literal(Kind kind, std::string_view text, const TimeZone& zone, Timestamp now) {
  const auto constant = [](const auto& value) { return value ? make_literal(*value) : nullptr; };
  if (const auto special = parse_special_timestamp(text, zone, now)) {
    const WallClock wall = special_wall_clock(*special, zone);
    if (kind == Kind::date) return make_literal(wall.date);
    return kind == Kind::timestamp ? constant(special) : constant(to_timestamp_ntz(wall));
  }
  if (kind == Kind::date) return constant(parse_date(text));
  if (kind == Kind::timestamp) return constant(parse_timestamp(text, zone, now));
  return constant(parse_timestamp_ntz(text));
}

Bound typed_literal(const ast::Literal& literal, const Settings& settings, QueryContext& context) {
  const TimeZone& zone = *settings.zone;
  constexpr std::array<std::pair<std::string_view, Kind>, 4> datetimes = {{{"date", Kind::date},
                                                                           {"timestamp", Kind::timestamp},
                                                                           {"timestamp_ltz", Kind::timestamp},
                                                                           {"timestamp_ntz", Kind::timestamp_ntz}}};
  const auto* datetime = std::ranges::find(datetimes, literal.prefix, &decltype(datetimes)::value_type::first);
  const std::string type = ascii_upper(literal.prefix);
  if (datetime != datetimes.end()) {
    // A literal that names a zone is an instant whatever the setting.
    const auto local = settings.timestamp_is_ntz && literal.prefix == "timestamp"
                           ? parse_timestamp_ntz(literal.text, false)
                           : std::nullopt;
    if (local) return named(make_literal(*local), zone);
    if (NodePtr node = datetime_literal(datetime->second, literal.text, zone, Timestamp{context.now()}))
      return named(node, zone);
  } else if (literal.prefix == "x") {
    if (const auto bytes = decode_hex(literal.text)) {
      return named(make_literal(Bytes{*bytes}), fmt::format("X'{}'", encode_hex(*bytes)));
    }
  } else if (literal.prefix == "interval") {
    if (const auto interval = parse_interval_text(literal.text)) return named(ansi_interval(*interval));
  } else if (literal.prefix == "time") {
    if (const auto time = parse_time(literal.text)) {
      const Bound value = named(make_literal(*time));
      return named(value.node, fmt::format("TIME '{}'", value.display));
    }
  } else {
    throw Error("UNSUPPORTED_TYPED_LITERAL",
                fmt::format("There are no {} literals. A string can follow DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ, "
                            "TIMESTAMP_NTZ, INTERVAL or X.",
                            type));
  }
  throw Error("INVALID_TYPED_LITERAL", fmt::format("{} is not a valid {} literal.", excerpt(literal.text), type));
}

std::string signed_value(const ast::IntervalLiteral::Part& part) {
  if (!part.negated) return part.value;
  return part.value.starts_with('-') ? part.value.substr(1) : "-" + part.value;
}

NodePtr range_literal(const ast::IntervalLiteral::Part& part) {
  const auto first = find_interval_unit(part.unit);
  const auto last = find_interval_unit(part.to_unit);
  if (!first || !last || *first >= *last || (*first <= IntervalUnit::month) != (*last <= IntervalUnit::month)) {
    throw Error("INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION",
                fmt::format("No interval goes from {} to {}.", ascii_upper(part.unit), ascii_upper(part.to_unit)));
  }
  const Type type = Type::interval(*first, *last);
  const auto count = part.quoted ? parse_interval(signed_value(part), type) : std::nullopt;
  if (count) return ansi_interval(*count, type);
  std::string example;
  append_interval(example, unit_size(*first) + 2 * unit_size(*last), type);
  throw Error("INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING",
              fmt::format("{} is out of range or not written like {}.", excerpt(part.value), example));
}

}  // namespace

Bound bind_literal(const ast::Literal& literal, const Settings& settings, QueryContext& context) {
  switch (literal.form) {
    case ast::Literal::Form::null:
      return named(make_null(), "NULL");
    case ast::Literal::Form::boolean:
      return named(make_literal(literal.text == "true"), literal.text);
    case ast::Literal::Form::number:
      return named(number_literal(literal.text));
    case ast::Literal::Form::string:
      return named(make_literal(std::string_view(literal.text)), literal.text);
    default:
      return typed_literal(literal, settings, context);
  }
}

Bound bind_literal(const ast::IntervalLiteral& literal) {
  std::string text;
  for (const auto& part : literal.parts) {
    if (!part.to_unit.empty() && literal.parts.size() == 1) return named(range_literal(part));
    const bool has_letters =
        std::ranges::any_of(part.value, [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; });
    if (!part.to_unit.empty() || has_letters) {
      throw Error("INVALID_INTERVAL_FORMAT.INVALID_VALUE",
                  "An interval is either a list of numbers with their units, or one string with a range of units.");
    }
    text += fmt::format("{} {} ", signed_value(part), part.unit);
  }
  if (const auto interval = parse_interval_text(text)) return named(ansi_interval(*interval));
  throw Error("INVALID_INTERVAL_FORMAT.INVALID_VALUE",
              fmt::format("{} is not an interval. The units go from years to microseconds, only seconds have a "
                          "fraction, and the sum must be in range.",
                          excerpt(trim_blanks(text))));
}

}  // namespace iskra::inline bind
