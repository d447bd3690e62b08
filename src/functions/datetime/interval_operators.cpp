#include <cmath>

#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "functions/datetime/arguments.h"
#include "functions/datetime/operators.h"
#include "types/coercion.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

Kind count_kind(const Type& interval) { return interval.is(Kind::year_month) ? Kind::int32 : Kind::int64; }

/// The legacy mode lets a calendar interval's parts overflow.
bool wraps(const Binding& binding) { return binding.settings().is_legacy() && !binding.traits.lenient; }

std::optional<Interval> combine(Call& call, bool wraps, Interval left, Interval right, int sign) {
  const std::int64_t months = left.months + sign * std::int64_t{right.months};
  const std::int64_t days = left.days + sign * std::int64_t{right.days};
  const Int128 micros = left.micros + sign * Int128{right.micros};
  const Interval sum{static_cast<std::int32_t>(months), static_cast<std::int32_t>(days),
                     static_cast<std::int64_t>(micros)};
  if (wraps || (sum.months == months && sum.days == days && sum.micros == micros)) return sum;
  return fail_overflow(call);
}

std::nullopt_t fail_zero(Call& call) {
  return call.fail("INTERVAL_DIVIDED_BY_ZERO", "The divisor is 0. `try_divide` gives NULL instead.");
}

/// A month's fraction is dropped, and a day's goes to the microseconds.
Overload calendar_scaling(bool divides, bool saturates) {
  return scalar([=](Call& call, Interval interval, double number) -> std::optional<Interval> {
    if (divides && number == 0) return fail_zero(call);
    const auto scale = [&](auto part) {
      return divides ? static_cast<double>(part) / number : static_cast<double>(part) * number;
    };
    const double months = scale(interval.months);
    const double days = scale(interval.days);
    const auto fits = [](double part) { return std::isnan(part) || whole_part_fits<std::int32_t>(part); };
    if (!saturates && !(fits(months) && fits(days))) return fail_overflow(call);
    const auto whole_days = saturate<std::int32_t>(days);
    const double micros = scale(interval.micros) + micros_per_day * (days - whole_days);
    const double rounded = std::floor(micros) + (micros - std::floor(micros) >= 0.5 ? 1 : 0);
    return Interval{saturate<std::int32_t>(months), whole_days, saturate<std::int64_t>(rounded)};
  });
}

template <class Count>
Overload count_scaling(bool divides, const Type& number_type) {
  if (number_type.is_floating()) {
    return scalar([divides](Call& call, Count count, double number) -> std::optional<Count> {
      if (divides && number == 0) return fail_zero(call);
      const double scaled =
          std::round(divides ? static_cast<double>(count) / number : static_cast<double>(count) * number);
      return or_overflow(call, std::abs(scaled) < 0x1p64 ? narrowed<Count>(static_cast<Int128>(scaled)) : std::nullopt,
                         interval_overflow);
    });
  }
  return scalar([divides, scale = number_type.scale(), whole = Type::decimal(19, 0)](
                    Call& call, Count count, Int128 digits) -> std::optional<Count> {
    if (divides && digits == 0) return fail_zero(call);
    const auto scaled =
        divides ? divide({count, 0}, {digits, scale}, whole) : multiply({count, 0}, {digits, scale}, whole);
    return or_overflow(call, scaled ? narrowed<Count>(*scaled) : std::nullopt, interval_overflow);
  });
}

}  // namespace

NodePtr bind_interval_pair(Binding& binding, Operator operation) {
  const Type type = binding.type(0);
  if (operation == Operator::quotient && type.is_ansi_interval()) {
    for (Bound& argument : binding.arguments)
      argument.node = binding.cast(retype(argument.node, count_kind(type)), Kind::int64);
    binding.traits.lenient = binding.settings().is_legacy();
    return apply(binding, integer_arithmetic(operation, Kind::int64, ""));
  }
  if (operation > Operator::subtract) refuse_operands(binding, "numbers");
  if (type.is_ansi_interval()) {
    return apply_to_bits(
        binding, integer_arithmetic(operation, count_kind(type), "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"), type);
  }
  return apply(binding, scalar([wraps = wraps(binding), sign = operation == Operator::add ? 1 : -1](
                                   Call& call, Interval left, Interval right) {
                 return combine(call, wraps, left, right, sign);
               }));
}

NodePtr bind_interval_negation(Binding& binding, bool absolute) {
  const Type type = binding.type(0);
  if (type.is_ansi_interval()) {
    return apply_to_bits(
        binding, integer_negation(absolute, count_kind(type), absolute ? "ARITHMETIC_OVERFLOW" : interval_overflow),
        type);
  }
  return apply(binding, scalar([wraps = wraps(binding)](Call& call, Interval value) {
                 return combine(call, wraps, {}, value, -1);
               }));
}

NodePtr bind_interval_scaling(Binding& binding, Operator operation) {
  const bool divides = operation == Operator::divide;
  const Kind kind = binding.type(0).kind();
  if (kind == Kind::interval) {
    const bool saturates = wraps(binding);
    binding.traits.lenient = binding.traits.lenient || saturates;
    return apply(binding, calendar_scaling(divides, saturates));
  }
  const Type written = binding.expect_numeric(1);
  const Type number = written.is_floating() ? Kind::float64 : decimal_type_for(written);
  binding.cast_argument(1, number);
  return apply_to_bits(binding,
                       kind == Kind::year_month ? count_scaling<std::int32_t>(divides, number)
                                                : count_scaling<std::int64_t>(divides, number),
                       kind);
}

}  // namespace iskra::inline functions
