// What the datetime functions share.
#pragma once

#include <memory>
#include <optional>

#include "base/names.h"
#include "expr/call.h"
#include "expr/function.h"
#include "functions/math/arithmetic.h"
#include "types/time_arithmetic.h"

namespace iskra::inline functions {

using ZonePtr = std::shared_ptr<const TimeZone>;

inline constexpr std::string_view interval_overflow = "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION";

/// The zone in which a value's wall clock is read. A TIMESTAMP_NTZ has the bits of an instant in UTC.
inline const ZonePtr& zone_for(const Binding& binding, const Type& type) {
  return type.is(Kind::timestamp_ntz) ? TimeZone::utc() : binding.settings().zone;
}

/// Leaves a timestamp of either kind, and casts anything else to TIMESTAMP.
inline Type expect_timestamp(Binding& binding, std::size_t argument) {
  return binding.expect_one_of(argument, {Kind::timestamp, Kind::timestamp_ntz});
}

/// Takes a TIME of any precision, and no string.
inline Type expect_time(Binding& binding, std::size_t argument) {
  if (binding.type(argument).is(Kind::null)) binding.cast_argument(argument, Kind::time);
  return binding.expect_kind(argument, Kind::time);
}

[[gnu::noinline]] inline std::nullopt_t fail_overflow(Call& call, std::string_view condition = "ARITHMETIC_OVERFLOW") {
  return call.fail_always(condition, "The result does not fit in {}.", call.type().to_sql());
}

/// Fails the row, in every mode, where there is no value.
template <class T>
[[gnu::always_inline]] inline std::optional<T> or_overflow(Call& call, const std::optional<T>& value,
                                                           std::string_view condition = "ARITHMETIC_OVERFLOW") {
  if (value) return *value;
  return fail_overflow(call, condition);
}

template <class Integer>
[[gnu::always_inline]] inline std::optional<Integer> narrowed(Int128 value) {
  return value == static_cast<Integer>(value) ? std::optional(static_cast<Integer>(value)) : std::nullopt;
}

/// A value of any of the three interval types.
inline Interval as_interval(Cell value, const Type& type) {
  if (type.is(Kind::year_month)) return {value.as<std::int32_t>(), 0, 0};
  return type.is(Kind::day_time) ? split_days(value.as<std::int64_t>()) : value.as<Interval>();
}

/// Whether `names`, each in upper case with a space on either side, has this one.
inline bool lists(std::string_view names, std::string_view name) {
  return !name.contains(' ') && names.contains(' ' + ascii_upper(name) + ' ');
}

/// What a string argument means. For a constant it is looked up once.
template <class Meaning>
class LookedUp {
 public:
  LookedUp(Binding& binding, std::size_t argument, Meaning (*find)(std::string_view)) : find_(find) {
    binding.expect(argument, Kind::string);
    if (const auto text = binding.constant<std::string_view>(argument)) constant_ = find(*text);
  }

  Meaning operator()(std::string_view text) const { return constant_ ? constant_ : find_(text); }

 protected:
  Meaning (*find_)(std::string_view);
  Meaning constant_;
};

class ZoneArgument : LookedUp<ZonePtr> {
 public:
  ZoneArgument(Binding& binding, std::size_t argument) : LookedUp(binding, argument, TimeZone::find) {}

  /// `work(zone)` gives a `std::optional`. An unknown zone fails the row.
  template <class Work>
  auto operator()(Call& call, std::string_view name, Work work) const -> decltype(work(*constant_)) {
    if (constant_) return work(*constant_);
    if (const ZonePtr zone = find_(name)) return work(*zone);
    return call.fail_always("INVALID_TIMEZONE", "{} is no time zone.", excerpt(name));
  }
};

}  // namespace iskra::inline functions
