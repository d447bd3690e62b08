#include <algorithm>
#include <optional>

#include "base/random.h"
#include "functions/array/arguments.h"
#include "functions/array/order.h"
#include "functions/math/seeded.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_sort(Binding& binding) {
  const Type array = expect_exactly(binding, 0, Kind::array);
  binding.expect_orderable(array);
  expect_exactly(binding, 1, Kind::boolean);
  const ElementOrder direction{.descending = !binding.expect_constant(1).as<bool>()};
  return binding.make(array, [direction](Call& call) {
    Arena& arena = call.arena();
    const Flattened lists = flatten(arena, call[0], call.live());
    return list_of(arena, lists.segments, gather(arena, lists.elements, sorted_order(arena, lists, direction)));
  });
}

NodePtr bind_shuffle(Binding& binding) {
  const Type array = expect_exactly(binding, 0, Kind::array);
  std::optional<std::int64_t> seed;
  if (binding.count() == 2) {
    if (!binding.type(1).is_integral()) binding.refuse_type(1, "an integer");
    binding.cast_argument(1, Kind::int64);
    seed = binding.expect_constant(1).as<std::int64_t>();
  }
  return binding.make(array, [sequence = Sequence<MersenneTwister>(seed)](Call& call) {
    const Flattened lists = flatten(call.arena(), call[0], call.live());
    const std::span<Index> order = rows_in(call.arena(), nullptr, lists.elements.size);
    sequence.draw([&](MersenneTwister& random) {
      for (Index row = 0; row < call.size(); ++row) {
        Index* own = order.data() + lists.segments.offsets[row];
        checked_loop(0, lists.segments.length(row), [&](Index i) { std::swap(own[i], own[random.next_int(i + 1)]); });
      }
    });
    return list_of(call.arena(), lists.segments, gather(call.arena(), lists.elements, order));
  });
}

}  // namespace

void define_array_orders(FunctionRegistry& registry) {
  registry.define("sort_array", "The elements in ascending or descending order. NULL counts as the least value.")
      .parameters("array, ascending = true")
      .example("sort_array(array(3, NULL, 1))", "[NULL, 1, 3]")
      .bind(bind_sort);

  registry.define("shuffle", "The elements in a random order.")
      .parameters("array, seed?")
      .example("sort_array(shuffle(array(1, 2, 3)))", "[1, 2, 3]")
      .volatility(Volatility::per_call)
      .bind(bind_shuffle);
}

}  // namespace iskra::inline functions
