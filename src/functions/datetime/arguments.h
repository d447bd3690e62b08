// What the datetime functions share.
#pragma once

#include <memory>
#include <optional>

#include "eval/call.h"
#include "eval/function.h"
#include "types/time_zone.h"

namespace iskra {

using ZonePtr = std::shared_ptr<const TimeZone>;

/// The zone in which a value's wall clock is read. A TIMESTAMP_NTZ has the bits of an instant in UTC.
inline const ZonePtr& zone_for(const Binding& binding, const Type& type) {
  return type.is(Kind::timestamp_ntz) ? TimeZone::utc() : binding.settings().zone;
}

/// Leaves a timestamp of either kind, and casts anything else to TIMESTAMP.
inline Type expect_timestamp(Binding& binding, std::size_t argument) {
  return binding.expect_one_of(argument, {Kind::timestamp, Kind::timestamp_ntz});
}

/// Fails the row, in every mode, where there is no value.
template <class T>
std::optional<T> or_overflow(Call& call, std::optional<T> value, std::string_view condition = "ARITHMETIC_OVERFLOW") {
  if (value) return value;
  return call.fail_always(condition, "The result does not fit in {}.", call.type().to_sql());
}

template <class Integer>
std::optional<Integer> narrowed(Int128 value) {
  return value == static_cast<Integer>(value) ? std::optional(static_cast<Integer>(value)) : std::nullopt;
}

}  // namespace iskra
