#include <algorithm>

#include <type_traits>
#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/math/arithmetic.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

/// The digits before and after the point that Spark wants for a result.
struct Room {
  int whole;
  int scale;
};

Room room_for(Operator operation, const Type& left, const Type& right) {
  const int left_whole = left.precision() - left.scale();
  const int right_whole = right.precision() - right.scale();
  const int scale = std::max(left.scale(), right.scale());
  switch (operation) {
    case Operator::add:
    case Operator::subtract:
      return {std::max(left_whole, right_whole) + 1, scale};
    case Operator::multiply:
      return {left_whole + right_whole + 1, left.scale() + right.scale()};
    case Operator::divide:
      return {left_whole + right.scale(), std::max(6, left.scale() + right.precision() + 1)};
    case Operator::quotient:
      return {std::max(1, left_whole + right.scale()), 0};
    default:
      return {std::min(left_whole, right_whole), scale};
  }
}

/// Where there are too many digits, those after the point go first, but six of them stay.
Type type_for(Room room) {
  const int scale = std::min(room.scale, std::max(max_decimal_precision - room.whole, 6));
  return Type::decimal(std::min(room.whole + room.scale, max_decimal_precision), scale);
}

/// The type under `allowPrecisionLoss=false`, which keeps the digits after the point. Only a quotient shares the loss.
Type lossless_type_for(Operator operation, Room room) {
  if (operation == Operator::divide) {
    room = {std::min(room.whole, max_decimal_precision), std::min(room.scale, max_decimal_precision)};
    if (const int excess = room.whole + room.scale - max_decimal_precision; excess > 0) {
      return Type::decimal(max_decimal_precision, room.scale - (excess / 2 + 1));
    }
  }
  return Type::decimal(std::min(room.whole + room.scale, max_decimal_precision),
                       std::min(room.scale, max_decimal_precision));
}

// Sums and products are unsigned so that they may wrap, since the slots under NULLs hold anything.
template <class Digits>
using Wrapping = std::conditional_t<std::is_same_v<Digits, Int128>, UInt128, std::uint64_t>;

template <class Digits, bool subtracts>
constexpr auto sum_of = [](Digits left, Digits right) {
  const auto term = static_cast<Wrapping<Digits>>(right);
  return static_cast<Digits>(static_cast<Wrapping<Digits>>(left) + (subtracts ? -term : term));
};

template <class Result, class Left, class Right>
constexpr auto product_of = [](Left left, Right right) {
  if constexpr (sizeof(Left) + sizeof(Right) == sizeof(Result)) {
    // This product always fits, and takes one instruction.
    return Result{left} * right;
  } else {
    return static_cast<Result>(static_cast<Wrapping<Result>>(left) * static_cast<Wrapping<Result>>(right));
  }
};

/// A sum or a difference of two values of a type that holds every result.
Overload exact_sum(Operator operation, const Type& type) {
  return with_digits_type(type, [operation]<class Digits>(Digits) {
    return operation == Operator::add ? dense(sum_of<Digits, false>) : dense(sum_of<Digits, true>);
  });
}

/// A product whose type holds every result.
Overload exact_product(const Type& left, const Type& right, const Type& type) {
  using std::int64_t;
  if (storage_of(type) == Storage::int64) return dense(product_of<int64_t, int64_t, int64_t>);
  if (storage_of(left) == Storage::int128) return dense(product_of<Int128, Int128, int64_t>);
  return with_digits_type(right, []<class Right>(Right) { return dense(product_of<Int128, int64_t, Right>); });
}

/// A quotient whose dividend, with `places` more digits, and divisor fit in 64 bits. Its type holds every result.
Overload short_division(int places) {
  const auto factor = static_cast<std::int64_t>(powers_of_ten[places]);
  return scalar([factor](Call& call, std::int64_t left, std::int64_t right) {
    if (right != 0) return rounded_quotient(left * factor, right, Rounding::half_up);
    fail_zero_divisor(call, Operator::divide);
    return std::int64_t{0};
  });
}

std::optional<Int128> compute(Call& call, Operator operation, Decimal left, Decimal right, const Type& type) {
  if (operation >= Operator::divide && right.digits == 0) return fail_zero_divisor(call, operation);
  const auto digits = [&] {
    // clang-format off
    switch (operation) {
      case Operator::add: return add(left, right, type);
      case Operator::subtract: return add(left, {-right.digits, right.scale}, type);
      case Operator::multiply: return multiply(left, right, type);
      case Operator::divide: return divide(left, right, type);
      case Operator::quotient: return divide(left, right, type, Rounding::toward_zero);
      default: return remainder(left, right, type, operation == Operator::positive_remainder);
    }
    // clang-format on
  }();
  if (digits) return *digits;
  return call.fail("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
                   "The result does not fit in DECIMAL({},{}). A `try_` function gives NULL instead.", type.precision(),
                   type.scale());
}

/// Fails the row unless its result, which needs no rounding, has at most 38 digits.
auto overflow_check(Operator operation) {
  return [operation](Call& call, Int128 left, Int128 right) {
    compute(call, operation, {left, call.type(0).scale()}, {right, call.type(1).scale()}, call.type());
  };
}

/// Whether the number is other than its low 64 bits.
bool is_wide(Int128 digits) { return digits != static_cast<std::int64_t>(digits); }

/// A sum or a product that may overflow but needs no rounding. A product of two numbers of 64 bits cannot.
Overload checked_kernel(Operator operation, const Type& right) {
  const auto report = overflow_check(operation);
  if (operation == Operator::multiply) {
    return with_digits_type(right, [report]<class Right>(Right) {
      return dense(
          product_of<Int128, Int128, Right>, [](Int128 one, Right other) { return is_wide(one) || is_wide(other); },
          report);
    });
  }
  const auto checked = [report](auto sum) {
    return dense(
        sum, [sum](Int128 one, Int128 other) { return !fits_precision(sum(one, other), max_decimal_precision); },
        report);
  };
  return operation == Operator::add ? checked(sum_of<Int128, false>) : checked(sum_of<Int128, true>);
}

}  // namespace

NodePtr bind_decimal_arithmetic(Binding& binding, Operator operation) {
  const Type left = binding.type(0);
  const Type right = binding.type(1);
  const int left_scale = left.scale();
  const int right_scale = right.scale();
  const Room room = room_for(operation, left, right);
  const Type type = binding.settings().allows_precision_loss ? type_for(room) : lossless_type_for(operation, room);
  const bool adds = operation == Operator::add || operation == Operator::subtract;
  const bool always_fits = room.whole + room.scale <= max_decimal_precision;
  if (adds && always_fits) {
    cast_both(binding, type);
    return apply_to_bits(binding, exact_sum(operation, type), type);
  }
  if (operation == Operator::multiply && always_fits)
    return apply_to_bits(binding, exact_product(left, right, type), type);
  if (type.scale() == room.scale && (operation == Operator::multiply || (adds && left_scale == right_scale))) {
    return apply_to_bits(binding, checked_kernel(operation, right), type);
  }
  if (operation == Operator::divide && storage_of(type) == Storage::int64 && storage_of(right) == Storage::int64) {
    return apply_to_bits(binding, short_division(type.scale() - left_scale + right_scale), type);
  }
  const auto body = [=](Call& call, Int128 left, Int128 right) {
    return compute(call, operation, {left, left_scale}, {right, right_scale}, type);
  };
  if (operation != Operator::quotient) return apply(binding, scalar(body), type);
  // Spark keeps the low bits of a quotient that is too large for a BIGINT, in every mode.
  return apply(binding, scalar([body](Call& call, Int128 left, Int128 right) {
                 const auto digits = body(call, left, right);
                 return digits ? std::optional(static_cast<std::int64_t>(*digits)) : std::nullopt;
               }));
}

}  // namespace iskra::inline functions
