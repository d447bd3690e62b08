#include <algorithm>

#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "types/decimal.h"
#include "types/interval_text.h"
#include "types/time_zone.h"

namespace iskra::inline functions {
namespace {

[[gnu::always_inline]] inline std::int64_t instant_of(Call& call, WallClock wall, const TimeZone& zone) {
  if (!zone.is_fixed()) {
    if (auto instant = zone.to_instant(wall)) return instant->micros;
  } else if (auto micros = to_micros(wall, zone.offset_at({}))) {
    return *micros;
  }
  fail_out_of_range(call);
  return 0;
}

Overload double_to_timestamp(bool legacy) {
  return scalar([legacy](Call& call, double seconds) -> std::optional<std::int64_t> {
    if (!std::isfinite(seconds)) return call.fail("CAST_INVALID_INPUT", "NaN and the infinities are no TIMESTAMP.");
    const double micros = seconds * micros_per_second;
    if (!legacy && !whole_part_fits<std::int64_t>(micros)) return fail_out_of_range(call);
    return saturate<std::int64_t>(micros);
  });
}

/// Spark keeps the low bits of what does not fit, in every mode.
Overload decimal_to_timestamp(int scale) {
  return scalar([scale](Int128 digits) {
    if (scale > 6) return static_cast<std::int64_t>(digits / powers_of_ten[scale - 6]);
    return static_cast<std::int64_t>(static_cast<UInt128>(digits) * powers_of_ten[6 - scale]);
  });
}

Overload integer_to_timestamp() {
  return scalar([](std::int64_t seconds) {
    using Limits = std::numeric_limits<std::int64_t>;
    return static_cast<std::int64_t>(
        std::clamp<Int128>(Int128{seconds} * micros_per_second, Limits::min(), Limits::max()));
  });
}

/// `size` is that of the type's last unit. A fraction is rounded to months or microseconds.
template <class Count>
Overload decimal_to_interval(int scale, std::int64_t size) {
  return scalar([scale, size, whole = Type::decimal(19, 0)](Call& call, Int128 digits) -> std::optional<Count> {
    auto count = multiply({digits, scale}, {size, 0}, whole);
    if (!count || *count != static_cast<Count>(*count)) return fail_out_of_range(call);
    return static_cast<Count>(*count);
  });
}

template <class Count>
Overload truncate_interval(std::int64_t size) {
  return scalar([size](Count count) { return static_cast<Count>(count - count % size); });
}

}  // namespace

NodePtr Caster::to_datetime(const NodePtr& value, const Type& type) const {
  const Type& from = value->type;
  const auto zone = settings_.zone;
  if (from.is(Kind::boolean)) return retype(cast(value, Kind::int64), type);
  if (from.is_integral()) return step(cast(value, Kind::int64), type, integer_to_timestamp());
  if (from.is_floating()) return step(cast(value, Kind::float64), type, double_to_timestamp(is_legacy()));
  if (from.is(Kind::decimal)) return step(value, type, decimal_to_timestamp(from.scale()));

  // A TIMESTAMP_NTZ has the bits of the instant with that wall clock in UTC.
  const auto source = from.is(Kind::timestamp) ? zone : TimeZone::utc();
  const auto target = type.is(Kind::timestamp) ? zone : TimeZone::utc();
  if (type.is(Kind::date))
    return step(value, type, scalar([source](Timestamp time) { return source->to_wall_clock(time).date; }));
  if (from.is(Kind::date)) {
    return never_legacy().step(value, type,
                               scalar([target](Call& call, Date date) { return instant_of(call, {date}, *target); }));
  }
  if (source == target) return retype(value, type);
  return never_legacy().step(value, type, scalar([source, target](Call& call, Timestamp time) {
                               return instant_of(call, source->to_wall_clock(time), *target);
                             }));
}

NodePtr Caster::from_timestamp(const NodePtr& value, const Type& type) const {
  if (type.is(Kind::boolean)) return cast(retype(value, Kind::int64), type);
  if (type.is_integral()) {
    const NodePtr seconds =
        step(value, Kind::int64, dense([](std::int64_t micros) { return floor_div(micros, micros_per_second); }));
    // Unlike a number, a timestamp does not wrap in the legacy mode.
    return Caster(is_legacy() ? CastStyle::attempt : style_, settings_, span_).cast(seconds, type);
  }
  const auto seconds = [](std::int64_t micros) { return static_cast<double>(micros) / micros_per_second; };
  return cast(step(value, Kind::float64, dense(seconds)), type);
}

NodePtr Caster::from_time(const NodePtr& value, const Type& type) const {
  if (type.is(Kind::time)) {
    const auto step_size = static_cast<std::int64_t>(powers_of_ten[Type(Kind::time).precision() - type.precision()]);
    return step(value, type, truncate_interval<std::int64_t>(step_size));
  }
  // A number counts the seconds since midnight.
  return type.is_integral() ? from_timestamp(value, type) : from_interval(retype(value, Kind::day_time), type);
}

NodePtr Caster::to_interval(const NodePtr& value, const Type& type) const {
  const Type& from = value->type;
  const bool months = type.is(Kind::year_month);
  const std::int64_t size = unit_size(type.last_unit());
  if (from.is_integral()) return to_interval(cast(value, Type::decimal(20, 0)), type);
  if (from.is(Kind::decimal)) {
    return step(value, type,
                months ? decimal_to_interval<std::int32_t>(from.scale(), size)
                       : decimal_to_interval<std::int64_t>(from.scale(), size));
  }
  if (type.last_unit() == IntervalUnit::month || type.last_unit() == IntervalUnit::second) return retype(value, type);
  return step(value, type, months ? truncate_interval<std::int32_t>(size) : truncate_interval<std::int64_t>(size));
}

NodePtr Caster::from_interval(const NodePtr& value, const Type& type) const {
  const IntervalUnit unit = value->type.last_unit();
  const NodePtr count = cast(retype(value, value->type.is(Kind::year_month) ? Kind::int32 : Kind::int64), Kind::int64);
  if (unit == IntervalUnit::second && type.is(Kind::decimal)) {
    return cast(retype(cast(count, Type::decimal(19, 0)), Type::decimal(19, 6)), type);
  }
  Node units = draft(count, Kind::int64, scalar([size = unit_size(unit)](std::int64_t small) { return small / size; }));
  units.consumed = {make_literal(unit_size(unit))};
  return cast(finish(std::move(units)), type);
}

}  // namespace iskra::inline functions
