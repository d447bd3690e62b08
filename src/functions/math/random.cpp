#include "base/random.h"

#include <optional>

#include "expr/call.h"
#include "expr/function.h"
#include "functions/math/seeded.h"
#include "types/coercion.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_draws(Binding& binding, double (XorShiftRandom::*draw)()) {
  const Sequence<XorShiftRandom> sequence(take_seed(binding));
  return binding.make(Kind::float64, [sequence, draw](Call& call) {
    const Mask live = call.live();
    auto* values = call.arena().allocate<double>(call.size());
    sequence.draw([&](XorShiftRandom& random) {
      for (Index row = 0; row < call.size(); ++row) values[row] = is_set(live, row) ? (random.*draw)() : 0;
    });
    return flat_vector(values, call.size());
  });
}

Type uniform_type(const Type& low, const Type& high) {
  if (low.is(Kind::decimal) && high.is(Kind::decimal))
    return comparison_type(low, high, Mode::ansi) == low ? low : high;
  const auto rank = [](const Type& type) { return std::pair(type.is_floating(), type.kind()); };
  return rank(low) > rank(high) ? low : high;
}

NodePtr bind_uniform(Binding& binding) {
  for (std::size_t i = 0; i < binding.count(); ++i) {
    binding.expect_constant(i);
    if (binding.type(i).is(Kind::string)) binding.refuse_type(i, "a number");
  }
  const Type type = uniform_type(binding.expect_numeric(0), binding.expect_numeric(1));
  const NodePtr low = binding.cast(binding[0], Kind::float64);
  const NodePtr width = binding.call("-", {binding.cast(binding[1], Kind::float64), low});
  const NodePtr draw = binding.call("rand", std::vector(binding.arguments.begin() + 2, binding.arguments.end()));
  return binding.cast(binding.call("+", {low, binding.call("*", {width, draw})}), type);
}

}  // namespace

std::optional<std::int64_t> take_seed(Binding& binding) {
  if (binding.count() == 0) return std::nullopt;
  binding.expect_constant(0, "SEED_EXPRESSION_IS_UNFOLDABLE");
  const Kind kind = binding.type(0).kind();
  if (kind != Kind::int32 && kind != Kind::int64 && kind != Kind::null) binding.refuse_type(0, "INT or BIGINT");
  binding.cast_argument(0, Kind::int64);
  const Cell seed = binding.expect_constant(0);
  binding.consume(0);
  return seed.is_null() ? 0 : seed.as<std::int64_t>();
}

void define_random_numbers(FunctionRegistry& registry) {
  registry.define("rand", "A random DOUBLE from 0 up to 1. A seed gives Spark's sequence for a single partition.")
      .alias("random")
      .display("rand({*})")
      .parameters("seed?")
      .example("round(rand(42), 4)", "0.6192")
      .volatility(Volatility::per_call)
      .bind([](Binding& binding) { return bind_draws(binding, &XorShiftRandom::next_double); });
  registry.define("randn", "A random DOUBLE from the standard normal distribution.")
      .parameters("seed?")
      .example("round(randn(42), 4)", "2.3845")
      .volatility(Volatility::per_call)
      .bind([](Binding& binding) { return bind_draws(binding, &XorShiftRandom::next_gaussian); });
  registry.define("uniform", "A random number from `min` up to `max`, of their type.")
      .parameters("min, max, seed?")
      .example("uniform(0, 100, 42)", "61")
      .bind(bind_uniform);
}

}  // namespace iskra::inline functions
