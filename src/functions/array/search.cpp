// Functions that find something in an array.
#include "functions/array/arguments.h"
#include "functions/array/scan.h"
#include "functions/array/search_index.h"
#include "vector/segments.h"

namespace iskra::inline functions {
namespace {

Function::Bind bind_extreme(bool greatest) {
  return [greatest](Binding& binding) {
    const Type element = expect_exactly(binding, 0, Kind::array).element();
    binding.expect_orderable(element);
    return binding.make(element, [greatest](Call& call) { return extremes(call, call[0], greatest); });
  };
}

void expect_sought(Binding& binding, Widening widening, bool takes_untyped_null) {
  if (binding.type(0).is(Kind::null) || (binding.type(1).is(Kind::null) && !takes_untyped_null)) {
    binding.refuse("DATATYPE_MISMATCH.NULL_TYPE", fmt::format("`{}` takes no untyped NULL; cast it.", binding.name()));
  }
  binding.expect_orderable(unify_with_element(binding, 1, widening));
  add_search_index(binding, 0, 1);
}

Vector position(Call& call) {
  const Index* found = first_matches(call, call[0], call[1]);
  auto* out = call.arena().allocate<std::int64_t>(call.size());
  return flat_vector(tabulate(out, call.size(), [found](Index row) { return found[row] + 1; }), call.size());
}

Vector contains(Call& call) {
  const Vector& lists = call[0];
  const Index size = call.size();
  const Index* found = first_matches(call, lists, call[1]);
  const Mask has =
      tabulate(call.arena().allocate<std::uint8_t>(size), size, [found](Index row) { return found[row] >= 0; });
  // An array with a NULL might have held the value.
  return flat_vector(has, size, either(call.arena(), has, lists_without_nulls(call.arena(), lists), size));
}

}  // namespace

void define_array_searches(FunctionRegistry& registry) {
  registry.define("array_max", "The greatest element, leaving out NULLs. NaN is the greatest number.")
      .parameters("array")
      .example("array_max(array(3, NULL, 9, 4))", "9")
      .bind(bind_extreme(true));

  registry.define("array_min", "The least element, leaving out NULLs.")
      .parameters("array")
      .example("array_min(array('pear', 'fig'))", "fig")
      .bind(bind_extreme(false));

  registry.define("array_position", "Where the value first occurs, counted from 1; 0 if it does not.")
      .parameters("array, value")
      .example("array_position(array(5, 9, 9), 9)", "2")
      .bind([](Binding& binding) {
        expect_sought(binding, Widening::lossless, true);
        return binding.make(Kind::int64, position);
      });

  registry.define("array_contains", "Whether the value is an element; NULL if it is not but the array has a NULL.")
      .parameters("array, value")
      .example("array_contains(array(5, 9), 9)", "true")
      .bind([](Binding& binding) {
        expect_sought(binding, Widening::any_number, false);
        return binding.make(Kind::boolean, contains);
      });
}

}  // namespace iskra::inline functions
