// Functions that add, drop or rearrange an array's elements.
#include <algorithm>
#include <cstdlib>

#include "functions/array/arguments.h"
#include "functions/array/construct.h"
#include "functions/array/duplicates.h"
#include "functions/predicate/comparison.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

Function::Bind bind_adding(bool at_front) {
  return [at_front](Binding& binding) {
    const Type array = Type::array(unify_with_element(binding, 1));
    binding.traits.evaluates_all = !at_front;
    return binding.make(array, [at_front](Call& call) {
      const Flattened single = interleave(call.arena(), {&call[1], 1}, call.size());
      const Vector added = list_of(call.arena(), single.segments, single.elements);
      const Vector lists[] = {at_front ? added : call[0], at_front ? call[0] : added};
      const Joined joined = join_lists(call.arena(), lists, call.live());
      return list_of(call.arena(), joined.segments, joined.elements);
    });
  };
}

Vector insert(Call& call) {
  Arena& arena = call.arena();
  const Mask live = call.live();
  const Flattened old = flatten(arena, call[0], live);
  const Index* indices = call[1].values<Index>();
  const Segments segments = make_segments(arena, call.size(), [&](Index row) -> std::int64_t {
    if (!is_set(live, row)) return 0;
    call.row = row;
    if (indices[row] != 0) {
      return allowed_length(call,
                            std::max<std::int64_t>(old.segments.length(row) + 1, std::abs(std::int64_t{indices[row]})));
    }
    call.fail("INVALID_INDEX_OF_ZERO", "There is no index 0 here: the first place is 1, and the last is -1.");
    return 0;
  });
  // The sources are the old elements, then the new values, then one NULL for the gaps.
  const Vector pieces[] = {old.elements, call[2], null_vector(arena, call.type(2), 1)};
  const Vector all = concatenate(arena, pieces);
  auto* sources = arena.allocate<Index>(segments.total());
  for (Index row = 0; row < call.size(); ++row) {
    const Index length = segments.length(row);
    const Index old_length = old.segments.length(row);
    const Index place = indices[row] > 0 ? indices[row] - 1 : length + indices[row];
    const Index gap_before = indices[row] > 0 ? 0 : length - 1 - old_length;
    for (Index i = 0; i < length; ++i) {
      const Index from = i - (i > place ? 1 : 0) - gap_before;
      const Index source = from >= 0 && from < old_length ? old.segments.offsets[row] + from : all.size - 1;
      sources[segments.offsets[row] + i] = i == place ? old.elements.size + row : source;
    }
  }
  return list_of(arena, segments, gather(arena, all, {sources, static_cast<std::size_t>(segments.total())}));
}

Vector remove(Call& call) {
  Arena& arena = call.arena();
  const Flattened lists = flatten(arena, call[0], call.live());
  const Index size = lists.elements.size;
  const Mask same = equal_rows(arena, lists.elements, spread(arena, call[1], lists.segments));
  return keep_elements(arena, lists, without(arena, nullptr, both(arena, same, lists.elements.valid, size), size));
}

Vector slice_lists(Call& call) {
  const Vector& lists = call[0];
  auto* starts = call.arena().allocate<Index>(call.size());
  auto* ends = call.arena().allocate<Index>(call.size());
  for (Index row = 0; row < call.size(); ++row) {
    const Index start = call[1].values<Index>()[row];
    const Index wanted = call[2].values<Index>()[row];
    if ((start == 0 || wanted < 0) && is_set(call.live(), row)) {
      call.row = row;
      if (start == 0) call.fail("INVALID_PARAMETER_VALUE.START", "A slice cannot start at 0: the first element is 1.");
      if (wanted < 0) call.fail("INVALID_PARAMETER_VALUE.LENGTH", "A slice cannot have {} elements.", wanted);
    }
    const Index length = lists.length(row);
    const Index first = start + (start < 0 ? length : -1);
    const Index skipped = first < 0 ? length : std::min(first, length);
    starts[row] = lists.starts()[row] + skipped;
    ends[row] = starts[row] + std::min(std::max(wanted, 0), length - skipped);
  }
  return list_vector(call.arena(), starts, ends, call.size(), lists.elements());
}

Vector flatten_lists(Call& call) {
  Arena& arena = call.arena();
  const Flattened outer = flatten(arena, call[0], call.live());
  const Flattened inner = flatten(arena, outer.elements, nullptr);
  const Vector offsets = gather(arena, flat_vector(inner.segments.offsets, inner.segments.rows + 1),
                                {outer.segments.offsets, static_cast<std::size_t>(call.size()) + 1});
  return packed_list(arena, offsets.values<Index>(), call.size(), inner.elements, rows_without_nulls(arena, outer));
}

}  // namespace

void define_array_edits(FunctionRegistry& registry) {
  registry.define("array_append", "The array with the value at its end.")
      .parameters("array, value")
      .example("array_append(array(1, 2), NULL)", "[1, 2, NULL]")
      .accepts_null(0b10)
      .bind(bind_adding(false));

  registry.define("array_prepend", "The array with the value at its start.")
      .parameters("array, value")
      .example("array_prepend(array(1, 2), 0)", "[0, 1, 2]")
      .accepts_null(0b10)
      .bind(bind_adding(true));

  registry
      .define("array_insert",
              "The array with the value at an index, counted from 1 or back from -1; a gap is filled with NULL.")
      .parameters("array, index, value")
      .example("array_insert(array('a'), 3, 'c')", "[a, NULL, c]")
      .accepts_null(0b100)
      .bind([](Binding& binding) {
        expect_position(binding, 1);
        return binding.make(Type::array(unify_with_element(binding, 2)), insert);
      });

  registry.define("array_remove", "The array without the elements that equal the value.")
      .parameters("array, value")
      .example("array_remove(array(0, 4, 0), 0)", "[4]")
      .bind([](Binding& binding) {
        binding.expect_orderable(unify_with_element(binding, 1));
        return binding.make(binding.type(0), remove);
      });

  registry.define("array_compact", "The array without its NULLs.")
      .parameters("array")
      .example("array_compact(array(NULL, 4))", "[4]")
      .bind([](Binding& binding) {
        return binding.make(expect_exactly(binding, 0, Kind::array), [](Call& call) {
          const Flattened lists = flatten(call.arena(), call[0], call.live());
          return keep_elements(call.arena(), lists, lists.elements.valid);
        });
      });

  registry.define("slice", "Up to `length` elements from `start`, counted from 1 or back from -1.")
      .parameters("array, start, length")
      .example("slice(array('a', 'b', 'c'), -2, 5)", "[b, c]")
      .bind([](Binding& binding) {
        binding.expect(1, Kind::int32);
        binding.expect(2, Kind::int32);
        return binding.make(expect_exactly(binding, 0, Kind::array), slice_lists);
      });

  registry.define("flatten", "The elements of an array's arrays, one after the other; NULL if one of them is NULL.")
      .parameters("arrays")
      .example("flatten(array(array(1), array(), array(2, 3)))", "[1, 2, 3]")
      .bind([](Binding& binding) {
        const Type& type = binding.type(0);
        if (!type.is(Kind::array) || !type.element().is(Kind::array)) binding.refuse_type(0, "an array of arrays");
        return binding.make(type.element(), flatten_lists);
      });
}

}  // namespace iskra::inline functions
