#include "vector/texts.h"
#include "base/names.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "types/datetime_text.h"
#include "types/decimal.h"
#include "types/interval_text.h"
#include "types/number_text.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/value_text.h"

namespace iskra::inline functions {
namespace {

/// `write(out, value)` makes a text of at most `size` bytes, and returns its end.
template <class From, class Write>
Overload writer(std::size_t size, Write write) {
  const auto kernel = [size, write](Call& call) {
    const Vector values = expand(call.arena(), call[0]);
    const Mask live = call.live();
    auto* texts = call.arena().allocate<std::string_view>(call.size());
    // Side by side, short texts touch little of this room.
    char* next = call.arena().allocate_text(size * call.size() + TextView::longest_inline);
    checked_loop(0, call.size(), [&](Index row) {
      const char* start = next;
      if (is_set(live, row)) next = write(next, read_slot<From>(values.data, values.storage, row));
      texts[row] = {start, next};
    });
    return padded_text_vector(texts, call.size());
  };
  return {.parameters = {kind_of<From>}, .result = Kind::string, .kernel = kernel};
}

template <class Number>
Overload number_writer() {
  return writer<Number>(max_number_size, [](char* out, Number value) { return write_number(out, value); });
}

Overload short_decimal_writer(const Type& type) {
  return writer<Int128>(max_number_size, [scale = type.scale()](char* out, Int128 digits) {
    *out = '-';
    return write_with_point(out + (digits < 0 ? 1 : 0), std::abs(static_cast<std::int64_t>(digits)), scale);
  });
}

Overload any_writer(TextStyle style, std::shared_ptr<const TimeZone> zone) {
  Overload overload = scalar([style, zone = std::move(zone)](Call& call, Cell value) {
    std::string text;
    append_text(text, value, call.type(0), style, *zone);
    return text;
  });
  overload.kernel = [write = std::move(overload.kernel)](Call& call) {
    MemoryTracker& tracker = call.context().tracker();
    if (call.type(0).is_nested()) tracker.require(expanded_size(call[0], tracker.limit()));
    return write(call);
  };
  return overload;
}

[[gnu::noinline]] std::nullopt_t fail_malformed(Call& call, std::string_view text,
                                                std::string_view condition = "CAST_INVALID_INPUT") {
  if (call.is_lenient()) return call.give_null();
  return call.fail(condition, "{} is not a valid {}. `try_cast` gives NULL instead.", excerpt(text),
                   call.type().to_sql());
}

/// `parse(call, text)` gives nothing for a malformed text.
template <class Parse>
Overload parser(Parse parse, std::string_view condition = "CAST_INVALID_INPUT") {
  return scalar([parse, condition](Call& call, std::string_view text) {
    auto value = parse(call, text);
    return value ? std::optional(*value) : fail_malformed(call, text, condition);
  });
}

template <class Integer>
Overload integer_parser(bool drop_fraction) {
  return parser([drop_fraction](Call&, std::string_view text) {
    auto value = parse_integer(text, drop_fraction);
    return value && *value == static_cast<Integer>(*value) ? std::optional(static_cast<Integer>(*value)) : std::nullopt;
  });
}

Overload decimal_parser() {
  return scalar([](Call& call, std::string_view text) -> std::optional<Int128> {
    auto number = parse_decimal(trim_blanks(text));
    if (!number) return fail_malformed(call, text);
    if (number->precision() - number->scale() > max_decimal_precision) {
      return fail_malformed(call, text, "NUMERIC_OUT_OF_SUPPORTED_RANGE");
    }
    auto digits = number->digits(call.type().precision(), call.type().scale());
    return digits ? std::optional(*digits) : fail_out_of_range(call);
  });
}

template <class Count>
Overload interval_parser() {
  return parser(
      [](Call& call, std::string_view text) {
        auto count = parse_interval(text, call.type());
        return count ? std::optional(static_cast<Count>(*count)) : std::nullopt;
      },
      "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING");
}

/// Whether the text's meaning depends on the day or the time.
bool reads_clock(std::string_view text, const TimeZone& zone) {
  const auto parsed = parse_timestamp_text(text);
  return parsed ? !parsed->has_date : parse_special_timestamp(text, zone, {0}).has_value();
}

/// `read(value, call, text)` tells whether it could. A constant may also be a word such as `today`.
template <class Value, class Read, class FromSpecial>
Overload datetime_parser(bool constant, std::shared_ptr<const TimeZone> zone, Read read, FromSpecial from_special) {
  return scalar([=](Call& call, std::string_view text) {
    Value value{};
    if (read(value, call, text)) return value;
    const auto special =
        constant ? parse_special_timestamp(text, *zone, Timestamp{call.context().now()}) : std::nullopt;
    if (special) return from_special(*special);
    fail_malformed(call, text);
    return value;
  });
}

}  // namespace

NodePtr Caster::to_string(const NodePtr& value) const {
  const auto text = [&](Overload overload) { return step(value, Kind::string, std::move(overload)); };
  switch (value->type.kind()) {
    case Kind::string:
    case Kind::binary:
      return retype(value, Kind::string);
    case Kind::int8:
    case Kind::int16:
    case Kind::int32:
      return through(Kind::int64, value, Kind::string);
    case Kind::int64:
      return text(number_writer<std::int64_t>());
    case Kind::float32:
      return text(number_writer<float>());
    case Kind::float64:
      return text(number_writer<double>());
    case Kind::date:
      return text(writer<Date>(max_date_size, write_date));
    case Kind::timestamp:
    case Kind::timestamp_ntz:
      return text(writer<Timestamp>(
          max_datetime_size,
          [zone = value->type.is(Kind::timestamp) ? settings_.zone : TimeZone::utc()](char* out, Timestamp time) {
            return write_wall_clock(out, zone->to_wall_clock(time));
          }));
    default:
      if (value->type.is(Kind::decimal) && value->type.precision() <= 18 &&
          (value->type.scale() <= 6 || !is_legacy())) {
        return text(short_decimal_writer(value->type));
      }
      return text(any_writer(is_legacy() ? TextStyle::legacy_cast : TextStyle::cast, settings_.zone));
  }
}

NodePtr Caster::from_string(const NodePtr& value, const Type& type) const {
  if (type.is_datetime()) return parse_datetime(value, type);
  switch (type.kind()) {
    case Kind::binary:
      return retype(value, type);
    case Kind::boolean:
      return step(value, type, parser([](Call&, std::string_view text) { return parse_boolean(text); }));
    case Kind::float32:
      return step(value, type, parser([](Call&, std::string_view text) { return parse_float(text); }));
    case Kind::float64:
      return step(value, type, parser([](Call&, std::string_view text) { return parse_double(text); }));
    case Kind::decimal:
      return step(value, type, decimal_parser());
    case Kind::time:
      return cast(step(value, Kind::time, parser([](Call&, std::string_view text) { return parse_time(text); })), type);
    case Kind::year_month:
      return never_legacy().step(value, type, interval_parser<std::int32_t>());
    case Kind::day_time:
      return never_legacy().step(value, type, interval_parser<std::int64_t>());
    case Kind::interval:
      return step(value, type, scalar([](std::string_view text) { return parse_interval(text); }));
    default:
      return step(value, type,
                  with_integer_type(type.kind(), [this]<class To>(To) { return integer_parser<To>(is_legacy()); }));
  }
}

NodePtr Caster::parse_datetime(const NodePtr& value, const Type& type) const {
  const auto zone = settings_.zone;
  const bool constant = value->is_foldable();
  Overload overload;
  if (type.is(Kind::date)) {
    overload = datetime_parser<Date>(
        constant, zone, [](Date& date, Call&, std::string_view text) { return read_date(date, text); },
        [zone](Timestamp special) { return special_wall_clock(special, *zone).date; });
  } else if (type.is(Kind::timestamp)) {
    overload = datetime_parser<Timestamp>(
        constant, zone,
        [zone](Timestamp& time, Call& call, std::string_view text) {
          return read_timestamp(time, text, *zone, Timestamp{call.context().now()});
        },
        std::identity());
  } else {
    overload = datetime_parser<TimestampNtz>(
        constant, zone,
        [](TimestampNtz& wall, Call&, std::string_view text) { return assign(wall, parse_timestamp_ntz(text)); },
        [zone](Timestamp special) { return TimestampNtz{to_micros(special_wall_clock(special, *zone)).value_or(0)}; });
  }
  Node node = draft(value, type, std::move(overload));
  if (value->is_constant() && reads_clock(value->constant().as<std::string_view>(), *zone)) {
    std::get<FunctionCall>(node.form).traits.volatility = Volatility::per_run;
  }
  return finish(std::move(node));
}

}  // namespace iskra::inline functions
