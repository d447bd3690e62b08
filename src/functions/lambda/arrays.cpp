// Lambdas that run once over each element of an array.
#include "functions/array/construct.h"
#include "functions/lambda/lambda.h"

namespace iskra::inline functions {
namespace {

/// The element, and its index if the lambda has a second variable.
std::vector<Type> element_variables(Binding& binding) {
  const Type element = binding.expect_kind(0, Kind::array).element();
  if (binding.lambda_arity(1) == 2) return {element, Kind::int32};
  return {element};
}

Vector map_indexed(Call& call, const Flattened& lists) {
  const std::size_t count = call.last_argument().as<Lambda>()->parameters.size();
  const Index* positions = count == 2 ? count_up(call.arena(), lists.segments) : nullptr;
  const Vector variables[] = {lists.elements, flat_vector(positions, lists.elements.size)};
  return map_elements(call, lists.segments, {variables, count});
}

Vector transform(Call& call) {
  const Flattened lists = flatten(call.arena(), call[0], call.live());
  return list_of(call.arena(), lists.segments, map_indexed(call, lists));
}

Vector filter(Call& call) {
  const Flattened lists = flatten(call.arena(), call[0], call.live());
  return keep_elements(call.arena(), lists, true_rows(call.arena(), map_indexed(call, lists)));
}

/// `exists` and `forall`: the first element for which the lambda is `decisive` is the last that counts.
Vector quantify(Call& call, bool decisive) {
  Arena& arena = call.arena();
  const Flattened lists = flatten(arena, call[0], call.live());
  Elements elements(call, lists.segments, {&lists.elements, 1});
  const Vector tests = elements.evaluate(call.last_argument());
  const Mask deciding =
      decisive ? true_rows(arena, tests) : without(arena, tests.valid, tests.values<bool>(), tests.size);
  elements.lift_failures(deciding);
  const Mask decided = any_element(arena, lists.segments, deciding);
  const Mask known = either(arena, decided, rows_without_nulls(arena, {lists.segments, tests}), call.size());
  return flat_vector(decisive ? decided : without(arena, nullptr, decided, call.size()), call.size(), known);
}

Function::Bind bind_quantifier(bool decisive) {
  return [decisive](Binding& binding) {
    const Type element = binding.expect_kind(0, Kind::array).element();
    bind_predicate(binding, 1, {&element, 1});
    return binding.make(Kind::boolean, [decisive](Call& call) { return quantify(call, decisive); });
  };
}

Vector zip_with(Call& call) {
  Vector variables[2];
  const Segments segments = zip_lists(call.arena(), call.arguments().first(2), call.size(), call.live(), variables);
  return list_of(call.arena(), segments, map_elements(call, segments, variables));
}

}  // namespace

void define_array_lambdas(FunctionRegistry& registry) {
  registry.define("transform", "The lambda's value for each element. A second variable is the index, counted from 0.")
      .parameters("array, lambda")
      .example("transform(array(10, 20), (x, i) -> x + i)", "[10, 21]")
      .bind([](Binding& binding) {
        return binding.make(Type::array(binding.bind_lambda(1, element_variables(binding))), transform);
      });

  registry
      .define("filter", "The elements for which the lambda is true. A second variable is the index, counted from 0.")
      .parameters("array, lambda")
      .example("filter(array(4, 7, NULL, 9), x -> x > 5)", "[7, 9]")
      .bind([](Binding& binding) {
        bind_predicate(binding, 1, element_variables(binding));
        return binding.make(binding.type(0), filter);
      });

  registry.define("exists", "Whether the lambda is true for some element; NULL if it is only ever NULL or false.")
      .parameters("array, lambda")
      .example("exists(array(4, 7), x -> x > 5)", "true")
      .bind(bind_quantifier(true));

  registry.define("forall", "Whether the lambda is true for every element; NULL if it is only ever NULL or true.")
      .parameters("array, lambda")
      .example("forall(array(4, 7), x -> x > 5)", "false")
      .bind(bind_quantifier(false));

  registry
      .define("zip_with",
              "The lambda's value for the two elements at each position; the shorter array is padded with NULL.")
      .parameters("left, right, lambda")
      .example("zip_with(array(2, 3), array(10), (a, b) -> a * b)", "[20, NULL]")
      .bind([](Binding& binding) {
        const Type variables[] = {binding.expect_kind(0, Kind::array).element(),
                                  binding.expect_kind(1, Kind::array).element()};
        return binding.make(Type::array(binding.bind_lambda(2, variables)), zip_with);
      });
}

}  // namespace iskra::inline functions
