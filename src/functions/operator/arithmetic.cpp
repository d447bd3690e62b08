// The arithmetic operators, on numbers, dates, timestamps and intervals.
#include <algorithm>
#include <array>
#include <cmath>

#include "expr/dense.h"
#include "functions/attempt.h"
#include "functions/datetime/operators.h"
#include "functions/math/arithmetic.h"

namespace iskra::inline functions {
namespace {

/// The legacy mode wraps, but a `try_` function sees the overflow in it too.
std::string_view overflow_condition(const Binding& binding, std::string_view condition) {
  return binding.settings().is_legacy() && !binding.traits.lenient ? "" : condition;
}

NodePtr bind_numbers(Binding& binding, Operator operation) {
  const auto is_plain = [&](std::size_t side) {
    const Type& type = binding.type(side);
    return type.is(Kind::null) || type.is_integral() || type.is_floating();
  };
  promote_strings(binding);
  const bool is_null_by_number = binding.type(0).is(Kind::null) && binding.type(1).is_numeric();
  if (operation == Operator::divide && ((is_plain(0) && is_plain(1)) || is_null_by_number))
    cast_both(binding, Kind::float64);
  for (const std::size_t side : {0, 1}) {
    if (operation == Operator::quotient && binding.type(side).is_integral() &&
        !binding.type(1 - side).is(Kind::decimal)) {
      binding.cast_argument(side, Kind::int64);
    }
  }
  const Type type = unify_operands(binding, operation == Operator::quotient ? Kind::int64 : Kind::float64);
  if (type.is_ansi_interval() || type.is(Kind::interval)) return bind_interval_pair(binding, operation);
  if (!type.is_numeric()) refuse_operands(binding, "numbers");
  if (type.is_floating() && operation == Operator::quotient)
    refuse_operands(binding, "integers, decimals or intervals");

  const auto condition = overflow_condition(
      binding, type.is(Kind::int8) || type.is(Kind::int16) ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW");
  binding.traits.lenient = binding.traits.lenient || binding.settings().is_legacy();
  if (type.is(Kind::decimal)) return bind_decimal_arithmetic(binding, operation);
  Overload overload = type.is_integral() ? integer_arithmetic(operation, type.kind(), condition)
                                         : floating_arithmetic(operation, type.kind());
  return apply(binding, std::move(overload));
}

NodePtr bind_operator(Binding& binding, Operator operation) {
  if (NodePtr node = bind_datetime_operator(binding, operation)) return node;
  binding.traits.reversed = operation >= Operator::divide;
  return bind_numbers(binding, operation);
}

/// For operands that are not both numbers, Spark also catches the operands' own errors.
NodePtr bind_attempt(Binding& binding, Operator operation) {
  const bool numbers = binding.type(0).is_numeric() && binding.type(1).is_numeric();
  const NodePtr node = bind_operator(binding, operation);
  return numbers ? node : null_on_failure(node);
}

NodePtr bind_negation(Binding& binding, bool absolute) {
  const Type type = binding.type(0);
  if (type.is_ansi_interval() || (type.is(Kind::interval) && !absolute))
    return bind_interval_negation(binding, absolute);
  switch (const Kind kind = binding.expect_numeric(0).kind()) {
    case Kind::float32:
      return apply(binding, dense([absolute](float value) { return absolute ? std::abs(value) : -value; }));
    case Kind::float64:
      return apply(binding, dense([absolute](double value) { return absolute ? std::abs(value) : -value; }));
    case Kind::decimal:
      return with_digits_type(type, [&]<class Digits>(Digits) {
        // The negation is unsigned so that it may wrap, since the slots under NULLs hold anything.
        return apply_to_bits(binding, dense([absolute](Digits digits) {
                               return absolute && digits >= 0 ? digits
                                                              : static_cast<Digits>(-static_cast<UInt128>(digits));
                             }),
                             type);
      });
    default:
      return apply(binding, integer_negation(absolute, kind, overflow_condition(binding, "ARITHMETIC_OVERFLOW")));
  }
}

struct Declaration {
  std::string_view name;
  Operator operation;
  std::string_view display;
  std::string_view description;
  Function::Example example;
};

// clang-format off
constexpr std::array<Declaration, 12> operators = {{
    {"+", Operator::add, "({0} + {1})", "The sum of numbers or intervals, or a date or timestamp moved later.",
     {"DATE '2024-02-28' + 2", "2024-03-01"}},
    {"*", Operator::multiply, "({0} * {1})", "The product of numbers, or of an interval and a number.",
     {"6 * 7", "42"}},
    {"/", Operator::divide, "({0} / {1})", "The quotient as a DOUBLE or a DECIMAL, or a part of an interval.",
     {"7 / 2", "3.5"}},
    {"div", Operator::quotient, "({0} div {1})", "The quotient as a BIGINT, cut toward zero.", {"-7 div 2", "-3"}},
    {"%", Operator::remainder, "({0} % {1})", "The remainder, which has the sign of the dividend.", {"-7 % 4", "-3"}},
    {"mod", Operator::remainder, "", "The remainder, as `%` gives it.", {"mod(7.5, 2)", "1.5"}},
    {"pmod", Operator::positive_remainder, "", "The remainder that is not negative, for a positive divisor.",
     {"pmod(-7, 4)", "1"}},
    {"try_add", Operator::add, "", "The sum, or NULL on overflow.", {"try_add(127Y, 1Y)", "NULL"}},
    {"try_subtract", Operator::subtract, "", "The difference, or NULL on overflow.", {"try_subtract(5, 8)", "-3"}},
    {"try_multiply", Operator::multiply, "", "The product, or NULL on overflow.",
     {"try_multiply(100000, 100000)", "NULL"}},
    {"try_divide", Operator::divide, "", "The quotient, or NULL where the divisor is 0.", {"try_divide(9, 0)", "NULL"}},
    {"try_mod", Operator::remainder, "", "The remainder, or NULL where the divisor is 0.", {"try_mod(9, 4)", "1"}},
}};
// clang-format on

}  // namespace

void define_arithmetic(FunctionRegistry& registry) {
  for (const Declaration& declaration : operators) {
    Function& function = registry.define(declaration.name, declaration.description)
                             .parameters("left, right")
                             .example(declaration.example.expression, declaration.example.result)
                             .display(declaration.display);
    const auto bind = declaration.name.starts_with("try_") ? bind_attempt : bind_operator;
    if (bind == bind_attempt) {
      function.lenient();
    } else if (declaration.operation == Operator::add) {
      function.means(Meaning::addition).commutative();
    } else if (declaration.operation == Operator::multiply) {
      function.commutative();
    }
    function.bind([bind, operation = declaration.operation](Binding& binding) { return bind(binding, operation); });
  }
  registry.define("-", "The difference, or a date or timestamp moved earlier. With one operand, its `negative`.")
      .means(Meaning::subtraction)
      .parameters("left, right?")
      .example("10.5 - 0.75", "9.75")
      .display("({0} - {1})")
      .bind([](Binding& binding) {
        if (binding.count() == 2) return bind_operator(binding, Operator::subtract);
        binding.display = fmt::format("(- {})", binding.arguments[0].display);
        return binding.call("negative", {binding[0]});
      });
  registry.define("negative", "The number or interval with the other sign; also written `-x`.")
      .parameters("expr")
      .example("negative(2.5)", "-2.5")
      .bind([](Binding& binding) { return bind_negation(binding, false); });
  registry.define("abs", "The number or interval without its sign.")
      .parameters("expr")
      .example("abs(-12)", "12")
      .bind([](Binding& binding) { return bind_negation(binding, true); });
  registry.define("positive", "The number or interval itself; also written `+x`.")
      .parameters("expr")
      .example("positive('4')", "4.0")
      .display("(+ {0})")
      .bind([](Binding& binding) {
        if (!binding.type(0).is_ansi_interval() && !binding.type(0).is(Kind::interval)) binding.expect_numeric(0);
        return binding[0];
      });
}

}  // namespace iskra::inline functions
