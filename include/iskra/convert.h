// The SQL types of the standard library's.
#pragma once

#include <iskra/error.h>
#include <iskra/value.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <type_traits>

namespace iskra {

template <>
struct Convert<bool> {
  static Type type() { return Kind::boolean; }
  static Value to_value(bool value) { return {{Kind::boolean}, value}; }
  static bool from_value(const Value& value) { return value.bits<bool>(Kind::boolean); }
};

/// An unsigned type is the next wider SQL type. Any integer is read that fits.
template <std::integral T>
struct Convert<T> {
  static constexpr std::size_t width = std::is_signed_v<T> ? sizeof(T) : 2 * sizeof(T);
  static constexpr Kind kind = width == 1   ? Kind::int8
                               : width == 2 ? Kind::int16
                               : width == 4 ? Kind::int32
                                            : Kind::int64;
  static constexpr auto most = static_cast<std::int64_t>(
      std::min<std::uint64_t>(std::numeric_limits<T>::max(), std::numeric_limits<std::int64_t>::max()));

  static Type type() { return kind; }
  static Value to_value(T value) {
    if (value > static_cast<T>(most)) throw Error("CAST_OVERFLOW", std::to_string(value) + " does not fit a BIGINT.");
    // The narrower types read the first bytes, since every supported processor is little-endian.
    return {{kind}, static_cast<std::int64_t>(value)};
  }
  static T from_value(const Value& value) {
    if (std::is_signed_v<T> && value.kind() == kind) return value.bits<T>();
    return static_cast<T>(value.to_integer(std::numeric_limits<T>::min(), most));
  }
};

/// Any number is read.
template <class T>
  requires std::same_as<T, float> || std::same_as<T, double>
struct Convert<T> {
  static constexpr Kind kind = std::same_as<T, float> ? Kind::float32 : Kind::float64;

  static Type type() { return kind; }
  static Value to_value(T value) { return {{kind}, value}; }
  static T from_value(const Value& value) {
    if (value.kind() == kind) return value.bits<T>();
    const double number = value.to_double();
    if (std::isinf(static_cast<T>(number)) && !std::isinf(number)) {
      throw Error("CAST_OVERFLOW", value.to_string() + " does not fit a FLOAT.");
    }
    return static_cast<T>(number);
  }
};

/// A BINARY is read too. A view lives as long as the value, or the value or table that it is a part of.
template <class T>
  requires std::same_as<T, std::string> || std::same_as<T, std::string_view>
struct Convert<T> {
  static Type type() { return Kind::string; }
  static Value to_value(const T& text) { return Value::string(text); }
  static T from_value(const Value& value) { return T(value.to_text()); }
};

template <>
struct Convert<std::chrono::sys_days> {
  static Type type() { return Kind::date; }
  static Value to_value(std::chrono::sys_days day) {
    return {{Kind::date}, Value(day.time_since_epoch().count()).as<std::int32_t>()};
  }
  static std::chrono::sys_days from_value(const Value& value) {
    return std::chrono::sys_days(std::chrono::days(value.bits<std::int32_t>(Kind::date)));
  }
};

template <>
struct Convert<std::chrono::year_month_day> {
  static Type type() { return Kind::date; }
  static Value to_value(std::chrono::year_month_day day) {
    if (!day.ok()) throw Error("DATETIME_FIELD_OUT_OF_BOUNDS", "The calendar has no such day.");
    return std::chrono::sys_days(day);
  }
  static std::chrono::year_month_day from_value(const Value& value) { return value.as<std::chrono::sys_days>(); }
};

namespace detail {

/// Gives `length`, or throws where `Target` cannot hold it. The casts of `std::chrono` would wrap around.
template <class Target, class Duration>
Duration within(Duration length) {
  using Wide = std::chrono::duration<long double, typename Target::period>;
  if (Wide(length) >= Wide(Target::min()) && Wide(length) <= Wide(Target::max())) return length;
  throw Error("DATETIME_OVERFLOW", "The time does not fit the type to which it is converted.");
}

}  // namespace detail

/// `sys_time` is TIMESTAMP, and `local_time` is TIMESTAMP_NTZ. What is finer than the target is rounded down.
template <class Clock, class Duration>
  requires std::same_as<Clock, std::chrono::system_clock> || std::same_as<Clock, std::chrono::local_t>
struct Convert<std::chrono::time_point<Clock, Duration>> {
  using Time = std::chrono::time_point<Clock, Duration>;
  using Micros = std::chrono::microseconds;
  static constexpr Kind kind = std::same_as<Clock, std::chrono::local_t> ? Kind::timestamp_ntz : Kind::timestamp;

  static Type type() { return kind; }
  static Value to_value(Time time) {
    return {{kind}, std::chrono::floor<Micros>(detail::within<Micros>(time.time_since_epoch())).count()};
  }
  static Time from_value(const Value& value) {
    return Time(std::chrono::floor<Duration>(detail::within<Duration>(Micros(value.bits<std::int64_t>(kind)))));
  }
};

/// `hh_mm_ss` is TIME.
template <>
struct Convert<std::chrono::hh_mm_ss<std::chrono::microseconds>> {
  using Time = std::chrono::hh_mm_ss<std::chrono::microseconds>;

  static Type type() { return Kind::time; }
  static Value to_value(Time time) {
    if (time.is_negative() || time.hours().count() > 23)
      throw Error("DATETIME_OVERFLOW", "A TIME lies within one day.");
    return {{Kind::time, 6}, time.to_duration().count()};
  }
  static Time from_value(const Value& value) {
    return Time(std::chrono::microseconds(value.bits<std::int64_t>(Kind::time)));
  }
};

/// `months` and `years` are INTERVAL YEAR TO MONTH, and other durations INTERVAL DAY TO SECOND.
template <class Count, class Period>
struct Convert<std::chrono::duration<Count, Period>> {
  using Duration = std::chrono::duration<Count, Period>;
  using Micros = std::chrono::microseconds;
  static constexpr bool in_months = std::ratio_divide<Period, std::chrono::months::period>::den == 1;

  static Type type() { return in_months ? Kind::year_month : Kind::day_time; }
  static Value to_value(Duration length) {
    if constexpr (in_months) {
      return {{Kind::year_month, 0, 1},
              Value(std::chrono::floor<std::chrono::months>(length).count()).as<std::int32_t>()};
    } else {
      return {{Kind::day_time, 2, 5}, std::chrono::floor<Micros>(detail::within<Micros>(length)).count()};
    }
  }
  static Duration from_value(const Value& value) {
    if constexpr (in_months) {
      return std::chrono::duration_cast<Duration>(
          detail::within<Duration>(std::chrono::months(value.bits<std::int32_t>(Kind::year_month))));
    } else {
      return std::chrono::duration_cast<Duration>(
          detail::within<Duration>(Micros(value.bits<std::int64_t>(Kind::day_time))));
    }
  }
};

template <class T>
struct Convert<std::optional<T>> {
  static Type type() { return Convert<T>::type(); }
  static Value to_value(const std::optional<T>& value) { return value ? Value(*value) : Value(); }
  static std::optional<T> from_value(const Value& value) {
    return value.is_null() ? std::nullopt : std::optional(value.as<T>());
  }
};

/// A Value stands for itself. It has no fixed type, so a function that takes or returns one needs a Signature.
template <>
struct Convert<Value> {
  static Value from_value(const Value& value) { return value; }
};

template <class T>
struct Convert<std::vector<T>> {
  static Type type() { return Type::array(Convert<T>::type()); }
  static Value to_value(const std::vector<T>& elements)
    requires(!std::same_as<T, Value>)
  {
    return Value::array(std::vector<Value>(elements.begin(), elements.end()), Convert<T>::type());
  }
  static std::vector<T> from_value(const Value& value) {
    if (value.kind() != Kind::array) value.refuse("ARRAY");
    const std::size_t size = value.size();
    std::vector<T> elements;
    elements.reserve(size);
    for (std::size_t i = 0; i < size; ++i) elements.push_back(value[i].as<T>());
    return elements;
  }
};

template <class Key, class Mapped>
struct Convert<std::map<Key, Mapped>> {
  static Type type() { return Type::map(Convert<Key>::type(), Convert<Mapped>::type()); }
  static Value to_value(const std::map<Key, Mapped>& entries) { return Value::map({entries.begin(), entries.end()}); }
  static std::map<Key, Mapped> from_value(const Value& value) {
    if (value.kind() != Kind::map) value.refuse("MAP");
    std::map<Key, Mapped> entries;
    for (std::size_t i = 0; i < value.size(); ++i) entries.emplace(value[i][0].as<Key>(), value[i][1].as<Mapped>());
    return entries;
  }
};

}  // namespace iskra
