// Three-valued logic, and the tests for NULL.
#include "expr/dense.h"

namespace iskra::inline functions {
namespace {

/// The rows in which a BOOLEAN is known to be `wanted`.
Mask rows_with(Arena& arena, const Vector& value, bool wanted) {
  return wanted ? true_rows(arena, value) : without(arena, value.valid, value.values<bool>(), value.size);
}

/// AND and OR: `decisive` on either side is the result, whatever the other side is.
Vector connect(Call& call, bool decisive) {
  Arena& arena = call.arena();
  const Index size = call.size();
  const Vector left = expand(arena, call.evaluate(0, call.live()));
  Mask open = call.live();
  if (size == 1 || !call.argument(1).cheap) {
    open = without(arena, open, rows_with(arena, left, decisive), size);
    if (!any(open, size)) return left;
  }
  const Vector right = expand(arena, call.evaluate(1, open));
  if (left.valid == nullptr && right.valid == nullptr) {
    return flat_vector((decisive ? either : both)(arena, left.values<bool>(), right.values<bool>(), size), size);
  }
  const Mask decided = either(arena, rows_with(arena, left, decisive), rows_with(arena, right, decisive), size);
  return flat_vector(decisive ? decided : without(arena, nullptr, decided, size), size,
                     either(arena, decided, both(arena, left.valid, right.valid, size), size));
}

void expect_boolean(Binding& binding, std::size_t argument) {
  const Type& type = binding.type(argument);
  const bool converts = type.is(Kind::null) || (type.is(Kind::string) && !binding.settings().is_legacy());
  if (converts) binding.cast_argument(argument, Kind::boolean);
  binding.expect_kind(argument, Kind::boolean);
}

Function::Bind bind_connective(bool decisive) {
  return [decisive](Binding& binding) {
    if (binding.type(0).is(Kind::string) && binding.type(1).is(Kind::string)) binding.refuse_type(0, "BOOLEAN");
    expect_boolean(binding, 0);
    expect_boolean(binding, 1);
    binding.traits = {.lazy = true, .cheap = true};
    // As in Spark, a decisive constant spares the other side even when it comes second.
    if (binding.constant<bool>(1) == decisive && !binding[0]->relational) return binding[1];
    return binding.make(Kind::boolean, [decisive](Call& call) { return connect(call, decisive); });
  };
}

Function::Bind bind_null_test(bool wants_null) {
  return [wants_null](Binding& binding) {
    binding.traits = {.accepts_null = 1, .takes_constants = true, .cheap = true};
    return binding.make(Kind::boolean, [wants_null](Call& call) {
      const Mask present = present_rows(call.arena(), call[0]);
      if (wants_null) return flat_vector(without(call.arena(), nullptr, present, call.size()), call.size());
      return flat_vector(present != nullptr ? present : filled_mask(call.arena(), call.size(), true), call.size());
    });
  };
}

template <class T>
Overload is_nan() {
  return dense([](T value) { return value != value; });
}

}  // namespace

void define_logic(FunctionRegistry& registry) {
  registry.define("and", "False if either side is false, otherwise NULL if either is NULL.")
      .means(Meaning::conjunction)
      .commutative()
      .parameters("left, right")
      .example("NULL AND false", "false")
      .display("({0} AND {1})")
      .bind(bind_connective(false));

  registry.define("or", "True if either side is true, otherwise NULL if either is NULL.")
      .means(Meaning::disjunction)
      .commutative()
      .parameters("left, right")
      .example("NULL OR false", "NULL")
      .display("({0} OR {1})")
      .bind(bind_connective(true));

  registry.define("not", "The opposite truth value.")
      .means(Meaning::negation)
      .alias("!")
      .parameters("value")
      .example("NOT 1 > 2", "true")
      .display("(NOT {0})")
      .overload(dense([](bool value) { return !value; }));

  registry.define("isnull", "Whether the value is NULL: `value IS NULL`.")
      .means(Meaning::is_null)
      .parameters("value")
      .example("isnull('')", "false")
      .display("({0} IS NULL)")
      .bind(bind_null_test(true));

  registry.define("isnotnull", "Whether the value is not NULL: `value IS NOT NULL`.")
      .means(Meaning::is_not_null)
      .parameters("value")
      .example("array(NULL) IS NOT NULL", "true")
      .display("({0} IS NOT NULL)")
      .bind(bind_null_test(false));

  registry.define("isnan", "Whether the value is NaN; false for NULL.")
      .parameters("value")
      .example("isnan(sqrt(-1))", "true")
      .bind([](Binding& binding) {
        const bool is_double = binding.expect_one_of(0, {Kind::float64, Kind::float32}).is(Kind::float64);
        return binding.call("coalesce",
                            {apply(binding, is_double ? is_nan<double>() : is_nan<float>()), make_literal(false)});
      });

  registry.define("isunknown", "IS UNKNOWN: whether a BOOLEAN is NULL.")
      .parameters("condition")
      .display("({0} IS UNKNOWN)")
      .formula("isnull(NOT condition)");

  registry.define("isnotunknown", "IS NOT UNKNOWN: whether a BOOLEAN is not NULL.")
      .parameters("condition")
      .display("({0} IS NOT UNKNOWN)")
      .formula("isnotnull(NOT condition)");
}

}  // namespace iskra::inline functions
