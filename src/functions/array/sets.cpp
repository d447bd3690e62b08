// Arrays as sets. Results keep the order of first occurrence.
#include "functions/array/arguments.h"
#include "functions/array/duplicates.h"

namespace iskra::inline functions {
namespace {

Vector distinct(Call& call, const Flattened& lists) {
  const Index* firsts = first_equals(call.arena(), lists, Zeros::distinct);
  return keep_elements(call.arena(), lists, first_occurrences(call.arena(), firsts, lists.elements.size));
}

/// The two arguments' elements side by side.
struct Comparison {
  Joined joined;
  /// The first occurrences in the left array, and those of them that the right array also has.
  Mask left;
  Mask shared;
};

Comparison compare_arguments(Call& call, Zeros zeros) {
  Arena& arena = call.arena();
  const Joined joined = join_lists(arena, call.arguments(), call.live());
  const Index size = joined.elements.size;
  const Index* firsts = first_equals(arena, joined, zeros);
  const Mask is_left = from_first_list(arena, joined);
  // The right elements come last, so they have the last word.
  auto* in_right = arena.allocate_zeroed<std::uint8_t>(size);
  checked_loop(0, size, [=](Index i) { in_right[firsts[i]] = is_left[i] ^ 1; });
  const Mask left = both(arena, is_left, first_occurrences(arena, firsts, size), size);
  return {joined, left, both(arena, left, in_right, size)};
}

Vector intersect(Call& call) {
  const Comparison sides = compare_arguments(call, Zeros::distinct);
  return keep_elements(call.arena(), sides.joined, sides.shared);
}

Vector except(Call& call) {
  const Comparison sides = compare_arguments(call, Zeros::distinct);
  return keep_elements(call.arena(), sides.joined,
                       without(call.arena(), sides.left, sides.shared, sides.joined.elements.size));
}

Vector overlap(Call& call) {
  Arena& arena = call.arena();
  const Comparison sides =
      compare_arguments(call, call.type(0).element().is_floating() ? Zeros::distinct : Zeros::equal);
  const Joined& joined = sides.joined;
  const Index size = joined.elements.size;
  const Mask valid = joined.elements.valid;
  const Mask overlaps = any_element(arena, joined.segments, both(arena, sides.shared, valid, size));
  if (valid == nullptr) return flat_vector(overlaps, call.size());
  // A NULL might have matched, unless the other array is empty.
  const Mask whole = rows_without_nulls(arena, joined);
  const auto is_known = [=, parts = joined.parts](Index row) {
    return overlaps[row] | whole[row] | (parts.length(2 * row) == 0) | (parts.length(2 * row + 1) == 0);
  };
  return flat_vector(overlaps, call.size(), tabulate(arena.allocate<std::uint8_t>(call.size()), call.size(), is_known));
}

Function::Bind of_two_arrays(Vector (*kernel)(Call&)) {
  return [kernel](Binding& binding) { return binding.make(unify_arrays(binding), kernel); };
}

}  // namespace

void define_array_sets(FunctionRegistry& registry) {
  registry.define("array_distinct", "The array without repeated elements.")
      .parameters("array")
      .example("array_distinct(array(2, 1, 2, NULL, NULL))", "[2, 1, NULL]")
      .bind([](Binding& binding) {
        const Type array = expect_exactly(binding, 0, Kind::array);
        binding.expect_orderable(array);
        return binding.make(array,
                            [](Call& call) { return distinct(call, flatten(call.arena(), call[0], call.live())); });
      });

  registry.define("array_union", "The distinct elements that are in either array.")
      .parameters("left, right")
      .example("array_union(array(2, 1), array(1, 7))", "[2, 1, 7]")
      .bind(of_two_arrays(
          [](Call& call) { return distinct(call, join_lists(call.arena(), call.arguments(), call.live())); }));

  registry.define("array_intersect", "The distinct elements that are in both arrays.")
      .parameters("left, right")
      .example("array_intersect(array(2, 1), array(1, 7))", "[1]")
      .bind(of_two_arrays(intersect));

  registry.define("array_except", "The distinct elements of the first array that are not in the second.")
      .parameters("left, right")
      .example("array_except(array(2, 1, 2), array(1, 7))", "[2]")
      .bind(of_two_arrays(except));

  registry
      .define("arrays_overlap", "Whether the arrays share an element; NULL if only a NULL in one of them might match.")
      .parameters("left, right")
      .example("arrays_overlap(array(2, 1), array(7))", "false")
      .bind([](Binding& binding) {
        unify_arrays(binding);
        return binding.make(Kind::boolean, overlap);
      });
}

}  // namespace iskra::inline functions
