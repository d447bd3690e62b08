// The parts of the cast matrix. A cast that has no kernel of its own goes through a wider type, which loses nothing.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "expr/call.h"
#include "expr/function.h"
#include "functions/cast/cast.h"

namespace iskra::inline functions {

/// Makes the nodes of one cast that is known to be allowed.
class Caster {
 public:
  Caster(CastStyle style, const Settings& settings, const Span& span)
      : style_(style), settings_(settings), span_(span) {}

  [[nodiscard]] NodePtr cast(const NodePtr& value, const Type& type) const;

 private:
  [[nodiscard]] bool is_legacy() const { return style_ == CastStyle::by_mode && settings_.is_legacy(); }
  /// The same cast for intervals, whose errors the legacy mode keeps.
  [[nodiscard]] Caster never_legacy() const { return {is_legacy() ? CastStyle::strict : style_, settings_, span_}; }

  [[nodiscard]] Node draft(const NodePtr& value, const Type& type, Overload overload) const;
  [[nodiscard]] NodePtr step(const NodePtr& value, const Type& type, Overload overload) const {
    return finish(draft(value, type, std::move(overload)));
  }
  [[nodiscard]] NodePtr through(Kind middle, const NodePtr& value, const Type& type) const {
    return cast(cast(value, middle), type);
  }

  // numbers.cpp: between BOOLEAN and the numbers.
  [[nodiscard]] NodePtr from_integer(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr from_double(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr from_decimal(const NodePtr& value, const Type& type) const;
  // texts.cpp
  [[nodiscard]] NodePtr to_string(const NodePtr& value) const;
  [[nodiscard]] NodePtr from_string(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr parse_datetime(const NodePtr& value, const Type& type) const;
  // times.cpp
  [[nodiscard]] NodePtr to_datetime(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr from_timestamp(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr to_interval(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr from_interval(const NodePtr& value, const Type& type) const;
  [[nodiscard]] NodePtr from_time(const NodePtr& value, const Type& type) const;
  // variants.cpp
  [[nodiscard]] NodePtr from_variant(const NodePtr& value, const Type& type) const;
  // nested.cpp
  [[nodiscard]] NodePtr cast_nested(const NodePtr& value, const Type& type) const;

  CastStyle style_;
  const Settings& settings_;
  const Span& span_;
};

/// Fails the current row, whose first argument is too large for the call's type.
std::nullopt_t fail_out_of_range(Call& call);

/// Java's conversion: toward zero, NaN to 0, and the nearest bound for what is out of range.
template <class Integer>
Integer saturate(double value) {
  constexpr auto least = static_cast<double>(std::numeric_limits<Integer>::min());
  if (value >= -least) return std::numeric_limits<Integer>::max();
  return static_cast<Integer>(value > least ? value : value <= least ? least : 0);
}

/// Whether the value's whole part fits. Spark compares as doubles, so 2^63 passes for a BIGINT.
template <class Integer>
bool whole_part_fits(double value) {
  using Limits = std::numeric_limits<Integer>;
  return (std::trunc(value) >= static_cast<double>(Limits::min())) &
         (std::trunc(value) <= static_cast<double>(Limits::max()));
}

/// Calls `work(T{})` with the C++ type of an integral kind.
template <class Work>
auto with_integer_type(Kind kind, Work work) {
  if (kind == Kind::int8) return work(std::int8_t{});
  if (kind == Kind::int16) return work(std::int16_t{});
  return kind == Kind::int32 ? work(std::int32_t{}) : work(std::int64_t{});
}

}  // namespace iskra::inline functions
