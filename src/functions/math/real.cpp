// Functions of DOUBLEs.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "expr/dense.h"
#include "expr/scalar.h"
#include "functions/cast/caster.h"

namespace iskra::inline functions {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Spark's formula, which loses digits near 0 and far below it where the C library's would not.
double inverse_hyperbolic(double x, double addend) {
  if (std::isinf(x * x)) return std::copysign(std::log(std::abs(x)) + std::numbers::ln2, x);
  return std::log(x + std::sqrt(x * x + addend));
}

/// The C library may miss a whole root by the last digit.
double cube_root(double x) {
  const double root = std::cbrt(x);
  const double whole = std::rint(root);
  return whole * whole * whole == x ? whole : root;
}

struct RealFunction {
  std::string_view name;
  std::string_view display;
  std::string_view description;
  Function::Example example;
  double (*compute)(double);
  /// Arguments up to this one give NULL.
  double lower_bound = not_a_number;
};

// clang-format off
constexpr auto real_functions = std::to_array<RealFunction>({
    {"acos", "ACOS({0})", "The angle in radians with this cosine.", {"acos(-1)", "3.141592653589793"},
     [](double x) { return std::acos(x); }},
    {"acosh", "ACOSH({0})", "The inverse of `cosh`.", {"round(acosh(2), 3)", "1.317"},
     [](double x) { return x < 1 ? not_a_number : inverse_hyperbolic(x, -1); }},
    {"asin", "ASIN({0})", "The angle in radians with this sine.", {"asin(1)", "1.5707963267948966"},
     [](double x) { return std::asin(x); }},
    {"asinh", "ASINH({0})", "The inverse of `sinh`.", {"round(asinh(2), 3)", "1.444"},
     [](double x) { return inverse_hyperbolic(x, 1); }},
    {"atan", "ATAN({0})", "The angle in radians with this tangent.", {"atan(1)", "0.7853981633974483"},
     [](double x) { return std::atan(x); }},
    {"atanh", "ATANH({0})", "The inverse of `tanh`.", {"atanh(1)", "Infinity"},
     [](double x) { return 0.5 * (std::log1p(x) - std::log1p(-x)); }},
    {"cbrt", "CBRT({0})", "The cube root.", {"cbrt(-8)", "-2.0"},
     cube_root},
    {"cos", "COS({0})", "The cosine of an angle in radians.", {"cos(pi())", "-1.0"},
     [](double x) { return std::cos(x); }},
    {"cosh", "COSH({0})", "The hyperbolic cosine.", {"round(cosh(1), 3)", "1.543"},
     [](double x) { return std::cosh(x); }},
    {"cot", "COT({0})", "The cotangent, `1 / tan(x)`.", {"round(cot(0.5), 3)", "1.83"},
     [](double x) { return 1 / std::tan(x); }},
    {"csc", "CSC({0})", "The cosecant, `1 / sin(x)`.", {"csc(pi() / 2)", "1.0"},
     [](double x) { return 1 / std::sin(x); }},
    {"exp", "EXP({0})", "e to this power.", {"round(exp(2), 3)", "7.389"}, [](double x) { return std::exp(x); }},
    {"expm1", "EXPM1({0})", "`exp(x) - 1`, exact also near 0.", {"expm1(1E-20)", "1.0E-20"},
     [](double x) { return std::expm1(x); }},
    {"ln", "", "The natural logarithm; NULL unless the number is positive.", {"ln(0)", "NULL"},
     [](double x) { return std::log(x); }, 0},
    {"log10", "LOG10({0})", "The logarithm to base 10; NULL unless the number is positive.", {"log10(1000)", "3.0"},
     [](double x) { return std::log10(x); }, 0},
    {"log1p", "LOG1P({0})", "`ln(1 + x)`, exact also near 0.", {"log1p(1E-20)", "1.0E-20"},
     [](double x) { return std::log1p(x); }, -1},
    {"log2", "LOG2({0})", "The logarithm to base 2; NULL unless the number is positive.", {"log2(1024)", "10.0"},
     [](double x) { return std::log(x) / std::numbers::ln2; }, 0},
    {"sec", "SEC({0})", "The secant, `1 / cos(x)`.", {"sec(pi())", "-1.0"}, [](double x) { return 1 / std::cos(x); }},
    {"sin", "SIN({0})", "The sine of an angle in radians.", {"sin(pi() / 2)", "1.0"},
     [](double x) { return std::sin(x); }},
    {"sinh", "SINH({0})", "The hyperbolic sine.", {"round(sinh(1), 3)", "1.175"},
     [](double x) { return std::sinh(x); }},
    {"tan", "TAN({0})", "The tangent of an angle in radians.", {"round(tan(1), 3)", "1.557"},
     [](double x) { return std::tan(x); }},
    {"tanh", "TANH({0})", "The hyperbolic tangent.", {"tanh(100)", "1.0"}, [](double x) { return std::tanh(x); }},
});
// clang-format on

/// Java differs from C where the base is 1 or -1 and the exponent is not finite.
double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  return std::abs(base) == 1 && !std::isfinite(exponent) ? not_a_number : std::pow(base, exponent);
}

/// An interval counts as its months or microseconds.
void cast_to_double(Binding& binding, std::size_t argument) {
  const Type& type = binding.expect_one_of(argument, {Kind::float64, Kind::year_month, Kind::day_time});
  if (!type.is_ansi_interval()) return;
  const NodePtr count = retype(binding[argument], type.is(Kind::year_month) ? Kind::int32 : Kind::int64);
  binding.arguments[argument].node = binding.cast(count, Kind::float64);
}

NodePtr bind_sign(Binding& binding) {
  if (binding.name() == "signum") binding.display = fmt::format("SIGNUM({})", binding.displayed_arguments());
  cast_to_double(binding, 0);
  return apply(binding, dense([](double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : x; }));
}

std::optional<std::int64_t> width_bucket(double value, double first, double last, std::int64_t buckets) {
  if (buckets <= 0 || buckets == std::numeric_limits<std::int64_t>::max() || std::isnan(value) || first == last ||
      !std::isfinite(first) || !std::isfinite(last)) {
    return std::nullopt;
  }
  if (first < last ? value < first : value > first) return 0;
  if (first < last ? value >= last : value <= last) return buckets + 1;
  const auto before = saturate<std::int64_t>(static_cast<double>(buckets) * (value - first) / (last - first));
  // The sum is unsigned so that it wraps, as it does in Java.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(before) + 1);
}

NodePtr bind_width_bucket(Binding& binding) {
  const auto family = [&](std::size_t i) {
    return binding.type(i).is_ansi_interval() ? binding.type(i).kind() : Kind::float64;
  };
  for (const std::size_t bound : {1, 2}) {
    if (family(bound) == family(0)) continue;
    binding.refuse("DATATYPE_MISMATCH.DATA_DIFF_TYPES",
                   "The value and the bounds must all be numbers, or intervals of one kind.");
  }
  for (const std::size_t argument : {0, 1, 2}) cast_to_double(binding, argument);
  return apply(binding, scalar([](double value, double first, double last, std::int64_t buckets) {
                 return width_bucket(value, first, last, buckets);
               }));
}

NodePtr bind_logarithm(Binding& binding) {
  if (binding.count() == 1) {
    binding.display = fmt::format("LOG(E(), {})", binding.displayed_arguments());
    binding.arguments.insert(binding.arguments.begin(), {make_literal(std::numbers::e)});
  }
  return apply(binding, scalar([](double base, double x) {
                 return base <= 0 || x <= 0 ? std::nullopt : std::optional(std::log(x) / std::log(base));
               }));
}

void define_cheap_functions(FunctionRegistry& registry) {
  registry.define("sqrt", "The square root; NaN for a negative number.")
      .parameters("x")
      .example("sqrt(6.25)", "2.5")
      .display("SQRT({0})")
      .overload(dense([](double x) { return std::sqrt(x); }));
  registry.define("degrees", "An angle in radians, as degrees.")
      .parameters("x")
      .example("degrees(pi() / 2)", "90.0")
      .display("DEGREES({0})")
      .overload(dense([](double x) { return x * (180 / std::numbers::pi); }));
  registry.define("radians", "An angle in degrees, as radians.")
      .parameters("x")
      .example("radians(90)", "1.5707963267948966")
      .display("RADIANS({0})")
      .overload(dense([](double x) { return x * (std::numbers::pi / 180); }));
  registry.define("rint", "The nearest whole number as a DOUBLE; a half goes to the even one.")
      .parameters("x")
      .example("rint(6.5)", "6.0")
      .overload(dense([](double x) { return std::rint(x); }));
  registry.define("sign", "-1.0, 0.0 or 1.0, as the number or interval is negative, zero or positive.")
      .alias("signum")
      .parameters("x")
      .example("sign(-0.3)", "-1.0")
      .bind(bind_sign);
  registry.define("e", "The base of the natural logarithm.")
      .parameters("")
      .example("ln(e())", "1.0")
      .display("E()")
      .bind([](Binding&) { return make_literal(std::numbers::e); });
  registry.define("pi", "A circle's circumference over its diameter.")
      .parameters("")
      .example("round(pi(), 4)", "3.1416")
      .display("PI()")
      .bind([](Binding&) { return make_literal(std::numbers::pi); });
}

}  // namespace

void define_real_functions(FunctionRegistry& registry) {
  for (const RealFunction& function : real_functions) {
    registry.define(function.name, function.description)
        .parameters("x")
        .example(function.example.expression, function.example.result)
        .display(function.display)
        .overload(scalar([&function](double x) {
          return x <= function.lower_bound ? std::nullopt : std::optional(function.compute(x));
        }));
  }
  define_cheap_functions(registry);
  registry
      .define("log",
              "The logarithm of the last argument, to the base before it or to e; NULL unless both are positive.")
      .parameters("base, x?")
      .example("log(3, 81)", "4.0")
      .display("LOG({*})")
      .bind(bind_logarithm);
  registry.define("pow", "The base raised to the exponent.")
      .alias("power")
      .parameters("base, exponent")
      .example("pow(9, 0.5)", "3.0")
      .bind([](Binding& binding) {
        if (binding.name() == "power") binding.display = fmt::format("POWER({})", binding.displayed_arguments());
        return apply(binding, scalar([](double base, double exponent) { return power(base, exponent); }));
      });
  registry.define("atan2", "The angle in radians from the x axis to the point (x, y).")
      .parameters("y, x")
      .example("degrees(atan2(1, -1))", "135.0")
      .display("ATAN2({*})")
      .overload(scalar([](double y, double x) { return std::atan2(y + 0.0, x + 0.0); }));  // -0.0 counts as 0.0
  registry.define("hypot", "The distance of the point (x, y) from the origin.")
      .parameters("x, y")
      .example("hypot(5, 12)", "13.0")
      .display("HYPOT({*})")
      .overload(scalar([](double x, double y) { return std::hypot(x, y); }));
  registry.define("width_bucket", "Which of equally wide buckets holds the value, from 1; 0 or one more outside them.")
      .parameters("value, min, max, buckets")
      .example("width_bucket(42, 0, 100, 4)", "2")
      .bind(bind_width_bucket);
}

}  // namespace iskra::inline functions
