#include <algorithm>
#include <cmath>

#include "base/divisor.h"
#include "base/names.h"
#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "functions/math/arithmetic.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

/// Beyond this many places on either side of the point, rounding does the same to every value.
constexpr int most_places = 400;

template <class Integer>
Overload round_integer(int places, Rounding rounding, bool wraps) {
  return scalar([=](Call& call, Integer value) {
    const Int128 unit = powers_of_ten[std::min(-places, max_decimal_precision)];
    const Int128 rounded = divide_rounded(value, unit, rounding) * unit;
    if (!wraps && rounded != static_cast<Integer>(rounded)) {
      call.fail("ARITHMETIC_OVERFLOW", "Rounded, {} does not fit in {}.", +value, call.type().to_sql());
    }
    return static_cast<Integer>(rounded);
  });
}

/// Spark rounds the digits that a double prints as, so 2.675 goes up although the double is a little less.
Decimal round_digits(double value, int places, Rounding rounding) {
  const Decimal exact = to_decimal(value);
  if (exact.scale <= places) return exact;
  return {rescale(exact, max_decimal_precision, places, rounding).value_or(0), places};
}

Overload round_double(int places, Rounding rounding) {
  const auto by_digits = [=](double value) {
    return std::isfinite(value) ? to_double(round_digits(value, places, rounding)) : value;
  };
  if (places < 0 || places > 14) return scalar(by_digits);
  const auto factor = static_cast<double>(powers_of_ten[places]);
  Overload overload = dense([factor, to_even = rounding == Rounding::half_even](double value) {
    return round_short(value, factor, to_even) / factor + 0.0;  // no result is -0.0
  });
  overload.kernel = [=, quickly = std::move(overload.kernel)](Call& call) {
    const Vector rounded = quickly(call);
    const Index size = call.size();
    const double* values = expand(call.arena(), call[0]).values<double>();
    const auto is_long = [values, limit = short_limit / factor](Index row) { return std::abs(values[row]) >= limit; };
    if (!any(tabulate(call.arena().allocate<std::uint8_t>(size), size, is_long), size)) return rounded;
    auto* mended = call.arena().allocate<double>(size);
    for (Index row = 0; row < size; ++row)
      mended[row] = is_long(row) ? by_digits(values[row]) : rounded.values<double>()[row];
    return flat_vector(mended, size);
  };
  return overload;
}

NodePtr round_decimal(Binding& binding, int places, Rounding rounding) {
  const int scale = binding.type(0).scale();
  const int whole = binding.type(0).precision() - scale + 1;
  const int kept = std::min(scale, places);
  const Type type = Type::decimal(
      std::min(places < 0 ? std::max(whole, 1 - places) : whole + kept, max_decimal_precision), std::max(kept, 0));
  if (kept == scale) return retype(binding[0], type);
  if (kept >= 0 && binding.type(0).precision() <= max_short_precision) {
    const auto unit = static_cast<std::int64_t>(powers_of_ten[scale - kept]);
    const auto round = [=, divisor = Divisor(unit)](std::int64_t digits) {
      return round_quotient(divisor.divide(digits), digits, unit, rounding);
    };
    return apply_to_bits(binding, dense(round), type);
  }
  return apply(binding, scalar([=](Call& call, Int128 digits) -> std::optional<Int128> {
                 const Int128 multiples = rescale({digits, scale}, max_decimal_precision, kept, rounding).value_or(0);
                 if (const auto rounded = rescale({multiples, kept}, call.type())) return *rounded;
                 return call.fail("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION",
                                  "Rounded, the value does not fit in {}.", call.type().to_sql());
               }),
               type);
}

NodePtr bind_round(Binding& binding, Rounding rounding) {
  const Type type = binding.expect_numeric(0);
  binding.expect(1, Kind::int32);
  const Cell written = binding.expect_constant(1);
  const int places = written.is_null() ? 0 : std::clamp(written.as<std::int32_t>(), -most_places, most_places);
  binding.consume(1);
  if (written.is_null()) binding.arguments[0].node = make_null(type);
  if (type.is(Kind::decimal)) return round_decimal(binding, places, rounding);
  if (type.is(Kind::float64)) return apply(binding, round_double(places, rounding));
  if (type.is(Kind::float32)) {
    return apply(binding, scalar([=](float value) {
                   return std::isfinite(value) ? to_float(round_digits(value, places, rounding)) : value;
                 }));
  }
  if (places >= 0) return binding[0];
  return apply(binding, with_integer_type(type.kind(), [&]<class Integer>(Integer) {
                 return round_integer<Integer>(places, rounding, binding.settings().is_legacy());
               }));
}

NodePtr bind_ceiling_or_floor(Binding& binding, Rounding rounding) {
  if (binding.count() == 2) {
    binding.expect_constant(1, "NON_FOLDABLE_ARGUMENT");
    const auto places = binding.type(1).is(Kind::int32) ? binding.constant<std::int32_t>(1) : std::nullopt;
    if (!places) binding.refuse("NON_FOLDABLE_ARGUMENT", "The scale must be a constant INT.");
    binding.consume(1);
    binding.expect_one_of(0, {Kind::decimal});
    return round_decimal(binding, std::clamp(*places, -most_places, most_places), rounding);
  }
  if (binding.name() != "ceiling")
    binding.display = fmt::format("{}({})", ascii_upper(binding.name()), binding.displayed_arguments());
  const Type type = binding.expect_numeric(0);
  if (type.is_integral()) return binding.cast(binding[0], Kind::int64);
  if (type.is(Kind::decimal)) return type.scale() == 0 ? binding[0] : round_decimal(binding, 0, rounding);
  if (rounding == Rounding::floor)
    return apply(binding, dense([](double x) { return saturate<std::int64_t>(std::floor(x)); }));
  return apply(binding, dense([](double x) { return saturate<std::int64_t>(std::ceil(x)); }));
}

}  // namespace

void define_rounding(FunctionRegistry& registry) {
  registry.define("round", "The number rounded to `scale` places; a half goes away from zero.")
      .parameters("expr, scale = 0")
      .example("round(2.675D, 2)", "2.68")
      .example("round(1250, -2)", "1300")
      .bind([](Binding& binding) { return bind_round(binding, Rounding::half_up); });
  registry.define("bround", "The number rounded to `scale` places; a half goes to the even digit.")
      .parameters("expr, scale = 0")
      .example("bround(0.125, 2)", "0.12")
      .bind([](Binding& binding) { return bind_round(binding, Rounding::half_even); });
  registry.define("ceil", "The number rounded up, to a whole one or to `scale` places.")
      .alias("ceiling")
      .parameters("expr, scale?")
      .example("ceil(-7.8)", "-7")
      .bind([](Binding& binding) { return bind_ceiling_or_floor(binding, Rounding::ceiling); });
  registry.define("floor", "The number rounded down, to a whole one or to `scale` places.")
      .parameters("expr, scale?")
      .example("floor(19.99, 1)", "19.9")
      .bind([](Binding& binding) { return bind_ceiling_or_floor(binding, Rounding::floor); });
}

}  // namespace iskra::inline functions
