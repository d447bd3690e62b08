#include <algorithm>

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

/// A sum or a product whose type holds every result. It is unsigned since the slots under NULLs may hold anything.
template <class Word, class Signed>
Overload exact_kernel(Operator operation, int left_places, int right_places) {
  if (operation == Operator::multiply) {
    return dense([](Int128 left, Int128 right) {
      return Int128{static_cast<Signed>(static_cast<Word>(left) * static_cast<Word>(right))};
    });
  }
  const auto left_factor = static_cast<Word>(powers_of_ten[left_places]);
  const auto right_factor = static_cast<Word>(powers_of_ten[right_places] * (operation == Operator::add ? 1 : -1));
  return dense([=](Int128 left, Int128 right) {
    return Int128{static_cast<Signed>(static_cast<Word>(left) * left_factor + static_cast<Word>(right) * right_factor)};
  });
}

/// A quotient whose dividend, with `places` more digits, and divisor fit in 64 bits. Its type holds every result.
Overload short_division(int places) {
  return scalar([factor = static_cast<std::int64_t>(powers_of_ten[places])](Call& call, Int128 left, Int128 right) {
    if (right != 0)
      return Int128{rounded_quotient(static_cast<std::int64_t>(left) * factor, static_cast<std::int64_t>(right),
                                     Rounding::half_up)};
    fail_zero_divisor(call, Operator::divide);
    return Int128{0};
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

}  // namespace

NodePtr bind_decimal_arithmetic(Binding& binding, Operator operation) {
  const int left_scale = binding.type(0).scale();
  const int right_scale = binding.type(1).scale();
  const Room room = room_for(operation, binding.type(0), binding.type(1));
  const Type type = type_for(room);
  if (operation <= Operator::multiply && room.whole + room.scale <= max_decimal_precision) {
    const auto kernel =
        type.precision() <= 18 ? exact_kernel<std::uint64_t, std::int64_t> : exact_kernel<UInt128, Int128>;
    return apply(binding, kernel(operation, room.scale - left_scale, room.scale - right_scale), type);
  }
  if (operation == Operator::divide && type.precision() <= 18 && binding.type(1).precision() <= 18) {
    return apply(binding, short_division(type.scale() - left_scale + right_scale), type);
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
