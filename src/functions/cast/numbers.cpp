#include <limits>
#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

template <class From, class To>
Overload convert() {
  return dense([](From value) { return static_cast<To>(value); });
}

/// The legacy mode keeps the body's value where the others fail.
template <class Body, class Faulty>
Overload checked(bool legacy, Body body, Faulty faulty) {
  if (legacy) return dense(body);
  return dense(body, faulty, [](Call& call, auto /*value*/) { fail_out_of_range(call); });
}

template <class To>
Overload narrow_integer(bool legacy) {
  return checked(
      legacy, [](std::int64_t value) { return static_cast<To>(value); },
      [](std::int64_t value) { return value != static_cast<To>(value); });
}

template <class To>
Overload truncate_double(bool legacy) {
  return checked(
      legacy, [](double value) { return saturate<To>(value); },
      [](double value) { return !whole_part_fits<To>(value); });
}

/// The value's bytes, the highest first.
Overload integer_bytes(std::size_t width) {
  return scalar([width](Call& call, std::int64_t value) {
    char* bytes = call.arena().allocate_text(width);
    for (std::size_t i = 0; i < width; ++i) bytes[i] = static_cast<char>(value >> (8 * (width - 1 - i)));
    return Bytes{{bytes, width}};
  });
}

[[gnu::always_inline]] inline std::optional<Int128> fit(Call& call, Decimal value) {
  if (auto digits = rescale(value, call.type())) return *digits;
  return fail_out_of_range(call);
}

/// Nothing unless all the numbers are short, and fit.
std::optional<Vector> round_to_short_decimals(Call& call) {
  const Type& type = call.type();
  if (type.scale() > 14 || type.precision() > max_short_precision) return std::nullopt;
  auto* digits = call.arena().allocate<std::int64_t>(call.size());
  const bool all_fit =
      vectorized(call.size(), [=, size = call.size(), numbers = expand(call.arena(), call[0]).values<double>(),
                               factor = static_cast<double>(powers_of_ten[type.scale()]),
                               limit = std::min(short_limit, static_cast<double>(powers_of_ten[type.precision()]))] {
        // Adding this puts a whole number into the low bits, which unlike a cast vectorises.
        constexpr double shifter = 0x1.8p52;
        std::int64_t misfits = 0;
        ISKRA_INDEPENDENT
        for (Index row = 0; row < size; ++row) {
          const double rounded = round_short(numbers[row], factor, false);
          misfits |= std::abs(rounded) < limit ? 0 : -1;
          digits[row] = static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(rounded + shifter) -
                                                  std::bit_cast<std::uint64_t>(shifter));
        }
        return misfits == 0;
      });
  return all_fit ? std::optional(flat_vector(digits, call.size())) : std::nullopt;
}

Overload double_to_decimal(int scale) {
  const auto factor = static_cast<double>(powers_of_ten[scale]);
  const Overload by_row = scalar([scale, factor](Call& call, double number) -> std::optional<Int128> {
    if (!std::isfinite(number)) return std::nullopt;
    const bool is_short = scale <= 14 && std::abs(number) * factor < short_limit;
    return fit(call, is_short ? Decimal{static_cast<std::int64_t>(round_short(number, factor, false)), scale}
                              : to_decimal(number));
  });
  return with_shortcut(by_row, round_to_short_decimals);
}

/// The quotient of two exact doubles is rounded correctly.
Overload decimal_to_double(const Type& from) {
  if (from.precision() > 15)
    return scalar([scale = from.scale()](Int128 digits) { return to_double({digits, scale}); });
  return dense([unit = static_cast<double>(powers_of_ten[from.scale()])](std::int64_t digits) {
    return static_cast<double>(digits) / unit;
  });
}

/// Adds zeros to the digits of a BIGINT or a DECIMAL, for a type that has room for them. The products are unsigned so
/// that they may wrap, since the slots under NULLs hold anything.
Overload scale_up(const Type& from, const Type& type) {
  const auto factor = static_cast<UInt128>(powers_of_ten[type.scale() - from.scale()]);
  if (storage_of(type) == Storage::int64) {
    return dense([factor = static_cast<std::uint64_t>(factor)](std::int64_t digits) {
      return static_cast<std::int64_t>(digits * factor);
    });
  }
  return with_digits_type(from, [factor]<class From>(From) {
    return dense([factor](From digits) { return static_cast<Int128>(static_cast<UInt128>(digits) * factor); });
  });
}

}  // namespace

NodePtr Caster::from_integer(const NodePtr& value, const Type& type) const {
  const Kind from = value->type.kind();
  if (type.is(Kind::binary)) return step(cast(value, Kind::int64), type, integer_bytes(width_of(storage_of(from))));
  if (type.is(Kind::decimal)) {
    const int digits = with_integer_type(from, []<class T>(T) { return std::numeric_limits<T>::digits10 + 1; });
    const NodePtr wide = cast(value, Kind::int64);
    if (type.precision() - type.scale() >= digits) {
      return step(wide, type, scale_up(Kind::int64, type));
    }
    const Overload by_row = scalar([](Call& call, std::int64_t number) { return fit(call, {number, 0}); });
    return step(wide, type, with_shortcut(by_row, [kernel = scale_up(Kind::int64, type).kernel](Call& call) {
                  const int whole_digits = call.type().precision() - call.type().scale();
                  return has_precision(call.arena(), expand(call.arena(), call[0]), whole_digits)
                             ? std::optional(kernel(call))
                             : std::nullopt;
                }));
  }
  if (from == Kind::int8 || from == Kind::int16) {
    if (!type.is(Kind::int32)) return through(Kind::int32, value, type);
    return step(value, type,
                from == Kind::int8 ? convert<std::int8_t, std::int32_t>() : convert<std::int16_t, std::int32_t>());
  }
  if (from == Kind::int32) {
    if (type.is(Kind::int64)) return step(value, type, convert<std::int32_t, std::int64_t>());
    if (type.is(Kind::float32)) return step(value, type, convert<std::int32_t, float>());
    if (type.is(Kind::float64)) return step(value, type, convert<std::int32_t, double>());
    return through(Kind::int64, value, type);
  }
  if (type.is(Kind::boolean)) return step(value, type, convert<std::int64_t, bool>());
  if (type.is(Kind::float32)) return step(value, type, convert<std::int64_t, float>());
  if (type.is(Kind::float64)) return step(value, type, convert<std::int64_t, double>());
  return step(value, type,
              with_integer_type(type.kind(), [this]<class To>(To) { return narrow_integer<To>(is_legacy()); }));
}

NodePtr Caster::from_double(const NodePtr& value, const Type& type) const {
  if (value->type.is(Kind::float32)) return cast(step(value, Kind::float64, convert<float, double>()), type);
  if (type.is(Kind::boolean)) return step(value, type, convert<double, bool>());
  if (type.is(Kind::float32)) return step(value, type, convert<double, float>());
  if (type.is(Kind::int64)) return step(value, type, truncate_double<std::int64_t>(is_legacy()));
  if (type.is(Kind::int32)) return step(value, type, truncate_double<std::int32_t>(is_legacy()));
  if (type.is_integral()) return through(Kind::int32, value, type);
  return step(value, type, double_to_decimal(type.scale()));
}

NodePtr Caster::from_decimal(const NodePtr& value, const Type& type) const {
  const Type& from = value->type;
  const int scale = from.scale();
  if (type.is(Kind::boolean)) return step(value, type, convert<Int128, bool>());
  if (type.is(Kind::float32))
    return step(value, type, scalar([scale](Int128 digits) { return to_float({digits, scale}); }));
  if (type.is(Kind::float64)) return step(value, type, decimal_to_double(from));
  if (type.is(Kind::int64)) {
    return step(value, type, scalar([scale, wraps = is_legacy()](Call& call, Int128 digits) {
                  const Int128 whole = divide_rounded(digits, powers_of_ten[scale], Rounding::toward_zero);
                  if (!wraps && whole != static_cast<std::int64_t>(whole)) fail_out_of_range(call);
                  return static_cast<std::int64_t>(whole);
                }));
  }
  if (type.is_integral()) return through(Kind::int64, value, type);
  if (type.scale() >= scale && type.precision() - type.scale() >= from.precision() - scale) {
    return type.scale() == scale ? retype(value, type) : step(value, type, scale_up(from, type));
  }
  return step(value, type, scalar([scale](Call& call, Int128 digits) { return fit(call, {digits, scale}); }));
}

}  // namespace iskra::inline functions
