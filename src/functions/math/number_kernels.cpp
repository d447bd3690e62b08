// Arithmetic on integers and floats. The bodies are harmless for every input, and their tests vectorise.
#include <cmath>
#include <functional>
#include <limits>

#include "base/divisor.h"
#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"
#include "functions/math/arithmetic.h"

namespace iskra::inline functions {
namespace {

/// The low bits of the result, as Java gives them. Only unsigned numbers may wrap in C++.
template <class Operation, class T>
T wrapping(T left, T right) {
  using Unsigned = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return static_cast<T>(Operation()(static_cast<Unsigned>(left), static_cast<Unsigned>(right)));
}

void fail_overflow(Call& call, std::string_view condition, std::int64_t left, std::string_view sign,
                   std::int64_t right) {
  if (condition.empty()) return;
  if (call.is_lenient() || !call.type().is_integral()) {
    call.fail(condition, "The result does not fit in {}.", call.type().to_sql());
  } else {
    call.fail(condition, "{} {} {} does not fit in {}. Cast an operand to a wider type, or use a `try_` function.",
              left, sign, right, call.type().to_sql());
  }
}

/// `suspect` holds at least wherever the operation overflows.
template <class T, class Operation, class Suspect>
Overload overflowing(std::string_view condition, std::string_view sign, Suspect suspect) {
  const auto body = [](T left, T right) { return wrapping<Operation>(left, right); };
  const auto check = [=](Call& call, T left, T right) {
    if (Operation()(Int128{left}, Int128{right}) != body(left, right))
      fail_overflow(call, condition, left, sign, right);
  };
  if constexpr (sizeof(T) < 4) {
    return scalar([=](Call& call, T left, T right) {
      check(call, left, right);
      return body(left, right);
    });
  } else {
    return condition.empty() ? dense(body) : dense(body, suspect, check);
  }
}

template <class T>
bool product_may_overflow(T left, T right) {
  if constexpr (sizeof(T) == 8) {
    return __builtin_mul_overflow(left, right, &left);
  } else {
    return std::abs(static_cast<float>(left) * static_cast<float>(right)) > 2.147e9F;
  }
}

/// With a divisor of 0 it gives any value.
template <class T>
T remainder_of(T left, T right) {
  if constexpr (std::is_floating_point_v<T>) {
    // A quotient that is rounded up is one too large, and the fused product is exact. This is far quicker than fmod.
    const double quotient = std::trunc(static_cast<double>(left) / right);
    if (!(std::abs(quotient) < 0x1p52) || std::isinf(right)) return std::fmod(left, right);
    const double rest = std::fma(-std::abs(quotient), std::abs(right), std::abs(left));
    return static_cast<T>(std::copysign(rest < 0 ? rest + std::abs(right) : rest, left));
  } else if constexpr (sizeof(T) == 8) {
    return right == 0 || right == -1 ? 0 : left % right;
  } else {
    // The reciprocal is a little too large, so that a multiple of the divisor never falls short of its quotient, and
    // too little for anything else to reach the next one. For a constant it is computed once.
    const std::int32_t divisor = right + (right == 0) + 2 * (right == -1);
    const auto quotient = static_cast<std::int32_t>(left * ((1 + 0x1p-40) / divisor));
    return static_cast<T>(left - quotient * divisor);
  }
}

template <class T>
T positive_remainder_of(T left, T right) {
  const T rest = remainder_of(left, right);
  if constexpr (std::is_floating_point_v<T>) {
    return rest < 0 ? remainder_of(rest + right, right) : rest;
  } else {
    // Java adds the small types as INT.
    using Sum = std::conditional_t<sizeof(T) == 8, T, std::int32_t>;
    if (rest >= 0 || right > 0) return static_cast<T>(rest < 0 ? rest + right : rest);
    return static_cast<T>(remainder_of<Sum>(wrapping<std::plus<>, Sum>(rest, right), right));
  }
}

template <class T, class Body>
Overload by_row_unless_zero(Operator operation, Body body) {
  return scalar([=](Call& call, T left, T right) -> std::optional<T> {
    if (right == 0) return fail_zero_divisor(call, operation);
    return body(left, right);
  });
}

template <class T, class Body>
Overload dense_unless_zero(Operator operation, Body body) {
  return dense(
      body, [](T, T right) { return right == 0; },
      [operation](Call& call, T, T) { fail_zero_divisor(call, operation); });
}

/// For BIGINTs, and a divisor that is a positive constant.
std::optional<Vector> divide_by_constant(Call& call, Operator operation) {
  using std::int64_t;
  const int64_t right = call[1].constant ? cell(call[1], 0).as<int64_t>() : 0;
  if (right <= 0) return std::nullopt;
  const auto divide = [divisor = Divisor(right)](int64_t left) { return divisor.divide(left); };
  const auto* lefts = expand(call.arena(), call[0]).values<int64_t>();
  auto* out = call.arena().allocate<int64_t>(call.size());
  if (operation == Operator::quotient)
    return flat_vector(tabulate(out, call.size(), [=](Index row) { return divide(lefts[row]); }), call.size());
  tabulate(out, call.size(), [=, if_negative = operation == Operator::positive_remainder ? right : 0](Index row) {
    const int64_t rest = lefts[row] - divide(lefts[row]) * right;
    return rest + (rest >> 63 & if_negative);
  });
  return flat_vector(out, call.size());
}

template <class T>
Overload remainder_kernel(Operator operation) {
  const auto kernel = [operation](auto body) {
    if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
      return dense_unless_zero<T>(operation, body);
    } else {
      return by_row_unless_zero<T>(operation, body);
    }
  };
  return operation == Operator::remainder ? kernel([](T left, T right) { return remainder_of(left, right); })
                                          : kernel([](T left, T right) { return positive_remainder_of(left, right); });
}

Overload quotient_kernel(std::string_view condition) {
  return scalar([condition](Call& call, std::int64_t left, std::int64_t right) -> std::optional<std::int64_t> {
    if (right == 0) return fail_zero_divisor(call, Operator::quotient);
    if (right != -1) return left / right;
    if (left == std::numeric_limits<std::int64_t>::min()) fail_overflow(call, condition, left, "div", right);
    return wrapping<std::minus<>, std::int64_t>(0, left);
  });
}

template <class T>
Overload integer_kernel(Operator operation, std::string_view condition) {
  switch (operation) {
    case Operator::add:
      return overflowing<T, std::plus<>>(condition, "+", [](T left, T right) {
        const T sum = wrapping<std::plus<>>(left, right);
        return ((left ^ sum) & (right ^ sum)) < 0;
      });
    case Operator::subtract:
      return overflowing<T, std::minus<>>(condition, "-", [](T left, T right) {
        return ((left ^ right) & (left ^ wrapping<std::minus<>>(left, right))) < 0;
      });
    case Operator::multiply:
      return overflowing<T, std::multiplies<>>(condition, "*",
                                               [](T left, T right) { return product_may_overflow(left, right); });
    default:
      return remainder_kernel<T>(operation);
  }
}

template <class T>
Overload floating_kernel(Operator operation) {
  if (operation == Operator::add) return dense([](T left, T right) { return left + right; });
  if (operation == Operator::subtract) return dense([](T left, T right) { return left - right; });
  if (operation == Operator::multiply) return dense([](T left, T right) { return left * right; });
  return remainder_kernel<T>(operation);
}

}  // namespace

std::nullopt_t fail_zero_divisor(Call& call, Operator operation) {
  if (operation >= Operator::remainder)
    return call.fail("REMAINDER_BY_ZERO", "The divisor is 0. `try_mod` gives NULL instead.");
  return call.fail("DIVIDE_BY_ZERO", "The divisor is 0. `try_divide` gives NULL instead.");
}

Overload integer_arithmetic(Operator operation, Kind kind, std::string_view condition) {
  const auto kernel = [=]<class T>(T) { return integer_kernel<T>(operation, condition); };
  const Overload overload =
      operation == Operator::quotient ? quotient_kernel(condition) : with_integer_type(kind, kernel);
  if (operation < Operator::quotient || overload.parameters.front() != Kind::int64) return overload;
  return with_shortcut(overload, [operation](Call& call) { return divide_by_constant(call, operation); });
}

Overload floating_arithmetic(Operator operation, Kind kind) {
  if (operation == Operator::divide) {
    return dense_unless_zero<double>(operation, [](double left, double right) { return left / right; });
  }
  return kind == Kind::float32 ? floating_kernel<float>(operation) : floating_kernel<double>(operation);
}

Overload integer_negation(bool absolute, Kind kind, std::string_view condition) {
  return with_integer_type(kind, [=]<class T>(T) {
    const auto body = [always = static_cast<T>(absolute ? 0 : -1)](T value) {
      const auto flip = static_cast<T>(always | value >> (8 * sizeof(T) - 1));
      return wrapping<std::minus<>, T>(value ^ flip, flip);
    };
    return dense(
        body, [](T value) { return value == std::numeric_limits<T>::min(); },
        [condition](Call& call, T value) { fail_overflow(call, condition, 0, "-", value); });
  });
}

}  // namespace iskra::inline functions
