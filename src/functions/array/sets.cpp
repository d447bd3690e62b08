// Arrays as sets. Results keep the order of first occurrence.
#include "functions/array/arguments.h"
#include "functions/array/duplicates.h"
#include "functions/array/order.h"
#include "functions/array/scan.h"
#include "functions/array/search_index.h"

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
  const Joined joined = join_lists(arena, call.arguments().first(2), call.live());
  const Index size = joined.elements.size;
  const Index* firsts = first_equals(arena, joined, zeros);
  const Mask is_left = from_first_list(arena, joined);
  // The right elements come last, so they have the last word.
  auto* in_right = arena.allocate_zeroed<std::uint8_t>(size);
  checked_loop(0, size, [=](Index i) { in_right[firsts[i]] = is_left[i] ^ 1; });
  const Mask left = both(arena, is_left, first_occurrences(arena, firsts, size), size);
  return {joined, left, both(arena, left, in_right, size)};
}

/// Gives each element the value of its row.
Vector by_element(Arena& arena, const Vector& by_row, Segments segments) {
  return expand(arena, spread(arena, by_row, segments));
}

/// For each of the `wanted` elements, its first position in its row's indexed list, or -1.
const Index* positions_in(Arena& arena, const Vector& lists, const Vector& index, const Flattened& sought,
                          Mask wanted) {
  const auto& [segments, values] = sought;
  return look_up(arena, by_element(arena, lists, segments), by_element(arena, index, segments), values, wanted);
}

Mask are_found(Arena& arena, const Index* positions, Index size) {
  return tabulate(arena.allocate<std::uint8_t>(size), size, [positions](Index i) { return positions[i] >= 0; });
}

/// The distinct elements of the left array that the right one has or, without `shared`, lacks.
Vector keep_distinct(Call& call, bool shared, const std::optional<Vector>& right_index) {
  Arena& arena = call.arena();
  const auto keep = [&](const Flattened& lists, Mask firsts, Mask in_right) {
    const Index size = lists.elements.size;
    return keep_elements(arena, lists,
                         shared ? both(arena, firsts, in_right, size) : without(arena, firsts, in_right, size));
  };
  if (!right_index) {
    const Comparison sides = compare_arguments(call, Zeros::distinct);
    return keep(sides.joined, sides.left, sides.shared);
  }
  const Flattened left = flatten(arena, call[0], call.live());
  const Index size = left.elements.size;
  return keep(left, first_occurrences(arena, first_equals(arena, left, Zeros::distinct), size),
              are_found(arena, positions_in(arena, call[1], *right_index, left, nullptr), size));
}

/// Where the left array has an index, the right one's elements are looked up, and put in the order of their places.
Vector intersect_by_left(Call& call) {
  const auto index = search_index(call, call[0], call.size());
  if (!index) return keep_distinct(call, true, std::nullopt);
  Arena& arena = call.arena();
  const Flattened right = flatten(arena, call[1], call.live());
  const Index size = right.elements.size;
  const Index* found = positions_in(arena, call[0], *index, right, nullptr);
  const Index* starts = by_element(arena, call[0], right.segments).starts();
  const Index* places = tabulate(arena.allocate<Index>(size), size, [=](Index i) { return starts[i] + found[i]; });
  const Flattened slots{right.segments, flat_vector(places, size)};
  const Mask firsts = first_occurrences(arena, first_equals(arena, slots, Zeros::equal), size);
  const Flattened kept =
      flatten(arena, keep_elements(arena, slots, both(arena, firsts, are_found(arena, found, size), size)), nullptr);
  const Vector sorted = gather(arena, kept.elements, sorted_order(arena, kept, {}));
  return list_of(arena, kept.segments,
                 gather(arena, call[0].elements(), std::span(sorted.values<Index>(), sorted.size)));
}

/// An index takes the two zeros for equal, which these functions do not.
bool may_index(const Type& array) { return !array.element().is_floating(); }

Function::Bind bind_keep_distinct(bool shared) {
  return [shared](Binding& binding) {
    const Type array = unify_arrays(binding);
    if (shared && may_index(array) && add_search_index(binding, 0, 1)) return binding.make(array, intersect_by_left);
    if (may_index(array)) add_search_index(binding, 1, 0);
    return binding.make(
        array, [shared](Call& call) { return keep_distinct(call, shared, search_index(call, call[1], call.size())); });
  };
}

/// The rows in which the two arrays share an element that is not NULL. Only argument `indexed` may have an index.
Mask overlapping_rows(Call& call, std::size_t indexed) {
  Arena& arena = call.arena();
  if (const auto index = search_index(call, call[indexed], call.size())) {
    const Flattened sought = flatten(arena, call[1 - indexed], call.live());
    const Index* positions = positions_in(arena, call[indexed], *index, sought, sought.elements.valid);
    return any_element(arena, sought.segments, are_found(arena, positions, sought.elements.size));
  }
  const Comparison sides =
      compare_arguments(call, call.type(0).element().is_floating() ? Zeros::distinct : Zeros::equal);
  const Vector& elements = sides.joined.elements;
  return any_element(arena, sides.joined.segments, both(arena, sides.shared, elements.valid, elements.size));
}

NodePtr bind_overlap(Binding& binding) {
  const std::size_t indexed =
      may_index(unify_arrays(binding)) && !add_search_index(binding, 0, 1) && add_search_index(binding, 1, 0) ? 1 : 0;
  return binding.make(Kind::boolean, [indexed](Call& call) {
    Arena& arena = call.arena();
    const Index size = call.size();
    const Mask overlaps = overlapping_rows(call, indexed);
    const Mask whole = both(arena, lists_without_nulls(arena, call[0]), lists_without_nulls(arena, call[1]), size);
    if (whole == nullptr) return flat_vector(overlaps, size);
    // A NULL might have matched, unless the other array is empty.
    const auto is_known = [=, left = &call[0], right = &call[1]](Index row) {
      return overlaps[row] | whole[row] | (left->length(row) == 0) | (right->length(row) == 0);
    };
    return flat_vector(overlaps, size, tabulate(arena.allocate<std::uint8_t>(size), size, is_known));
  });
}

Vector unite(Call& call) { return distinct(call, join_lists(call.arena(), call.arguments(), call.live())); }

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
      .bind([](Binding& binding) { return binding.make(unify_arrays(binding), unite); });

  registry.define("array_intersect", "The distinct elements that are in both arrays.")
      .parameters("left, right")
      .example("array_intersect(array(2, 1), array(1, 7))", "[1]")
      .bind(bind_keep_distinct(true));

  registry.define("array_except", "The distinct elements of the first array that are not in the second.")
      .parameters("left, right")
      .example("array_except(array(2, 1, 2), array(1, 7))", "[2]")
      .bind(bind_keep_distinct(false));

  registry
      .define("arrays_overlap", "Whether the arrays share an element; NULL if only a NULL in one of them might match.")
      .parameters("left, right")
      .example("arrays_overlap(array(2, 1), array(7))", "false")
      .bind(bind_overlap);
}

}  // namespace iskra::inline functions
