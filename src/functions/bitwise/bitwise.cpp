#include <bit>
#include <functional>

#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/math/arithmetic.h"

namespace iskra::inline functions {
namespace {

/// Applies `make(T{})` for INT or BIGINT. A smaller integer is computed as an INT, and cast back.
template <class Make>
NodePtr apply_to_integer(Binding& binding, const Type& type, Make make) {
  if (type.is(Kind::int64)) return apply(binding, make(std::int64_t{}));
  return binding.cast(apply(binding, make(std::int32_t{})), type);
}

template <class Operation>
NodePtr bind_logic(Binding& binding) {
  if (binding.type(0).is(Kind::decimal) || binding.type(1).is(Kind::decimal)) refuse_operands(binding, "integers");
  const Type type = unify_operands(binding, Kind::int32);
  if (!type.is_integral()) refuse_operands(binding, "integers");
  return apply_to_integer(binding, type,
                          []<class T>(T) { return dense([](T left, T right) { return Operation()(left, right); }); });
}

Type expect_integer(Binding& binding) {
  if (binding.type(0).is(Kind::null)) binding.cast_argument(0, Kind::int32);
  if (!binding.type(0).is_integral()) binding.refuse_type(0, "an integer");
  return binding.type(0);
}

enum class Shift : std::uint8_t { left, right, right_unsigned };

/// As in Java, only the distance's low bits count.
template <Shift shift>
NodePtr bind_shift(Binding& binding) {
  if (!binding.name().starts_with("shift")) {
    binding.display =
        fmt::format("({} {} {})", binding.arguments[0].display, binding.name(), binding.arguments[1].display);
  }
  const Type type = binding.expect_one_of(0, {Kind::int32, Kind::int64});
  return apply_to_integer(binding, type, []<class T>(T) {
    return dense([](T value, std::int32_t distance) {
      const auto bits = static_cast<std::make_unsigned_t<T>>(value);
      const int places = distance & (8 * static_cast<int>(sizeof(T)) - 1);
      return shift == Shift::right ? value >> places
                                   : static_cast<T>(shift == Shift::left ? bits << places : bits >> places);
    });
  });
}

NodePtr bind_bit_count(Binding& binding) {
  if (!binding.type(0).is(Kind::boolean)) expect_integer(binding);
  binding.cast_argument(0, Kind::int64);
  return apply(binding, dense([](std::int64_t value) { return std::popcount(static_cast<std::uint64_t>(value)); }));
}

NodePtr bind_bit_get(Binding& binding) {
  const auto width = static_cast<std::int32_t>(8 * width_of(storage_of(expect_integer(binding))));
  return apply(binding,
               scalar([width](Call& call, std::int64_t value, std::int32_t position) -> std::optional<std::int8_t> {
                 if (position >= 0 && position < width) return static_cast<std::int8_t>(value >> position & 1);
                 return call.fail("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
                                  "The bits go from 0 to {}, so there is no bit {}.", width - 1, position);
               }));
}

}  // namespace

void define_bitwise(FunctionRegistry& registry) {
  registry.define("&", "The bits that are set in both integers.")
      .commutative()
      .parameters("left, right")
      .example("12 & 10", "8")
      .display("({0} & {1})")
      .bind(bind_logic<std::bit_and<>>);
  registry.define("|", "The bits that are set in either integer.")
      .commutative()
      .parameters("left, right")
      .example("12 | 10", "14")
      .display("({0} | {1})")
      .bind(bind_logic<std::bit_or<>>);
  registry.define("^", "The bits that are set in just one of the integers.")
      .commutative()
      .parameters("left, right")
      .example("12 ^ 10", "6")
      .display("({0} ^ {1})")
      .bind(bind_logic<std::bit_xor<>>);
  registry.define("~", "The integer with every bit flipped.")
      .parameters("expr")
      .example("~12", "-13")
      .display("~{0}")
      .bind([](Binding& binding) {
        return apply_to_integer(binding, expect_integer(binding),
                                []<class T>(T) { return dense([](T value) { return ~value; }); });
      });
  registry.define("shiftleft", "The bits moved to the left.")
      .alias("<<")
      .parameters("value, distance")
      .example("3 << 4", "48")
      .bind(bind_shift<Shift::left>);
  registry.define("shiftright", "The bits moved to the right, keeping the sign.")
      .alias(">>")
      .parameters("value, distance")
      .example("-48 >> 4", "-3")
      .bind(bind_shift<Shift::right>);
  registry.define("shiftrightunsigned", "The bits moved to the right, with zeros coming in.")
      .alias(">>>")
      .parameters("value, distance")
      .example("-1 >>> 28", "15")
      .bind(bind_shift<Shift::right_unsigned>);
  registry.define("bit_count", "The number of bits that are set, with the value taken as a BIGINT.")
      .parameters("expr")
      .example("bit_count(13)", "3")
      .bind(bind_bit_count);
  registry.define("bit_get", "The bit at a position, where 0 is the lowest.")
      .alias("getbit")
      .parameters("value, position")
      .example("bit_get(4, 2)", "1")
      .bind(bind_bit_get);
}

}  // namespace iskra::inline functions
