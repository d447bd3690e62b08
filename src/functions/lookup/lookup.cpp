// An array's element by its index, and a map's value by its key.
#include <limits>

#include "base/simd.h"
#include "functions/array/arguments.h"
#include "functions/array/scan.h"
#include "functions/array/search_index.h"
#include "functions/map/map_builder.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

struct Indexing {
  /// Indices count from 1, or from the end if negative. Otherwise they count from 0.
  bool from_one = false;
  bool zero_fails = false;
  /// The error for an index with no element; without one, the result is NULL.
  std::string_view missing;
};

void report_missing(Call& call, const Indexing& indexing, const Index* positions) {
  const Index* indices = call[1].values<Index>();
  const auto is_faulty = [=, starts = call[0].starts(), ends = call[0].ends,
                          all = !indexing.missing.empty()](Index row) {
    const bool outside =
        static_cast<std::uint32_t>(positions[row]) >= static_cast<std::uint32_t>(ends[row] - starts[row]);
    return outside & (all | (indices[row] == 0));
  };
  const Mask faulty = tabulate(call.arena().allocate<std::uint8_t>(call.size()), call.size(), is_faulty);
  if (!any(faulty, call.size())) return;
  for (call.row = 0; call.row < call.size(); ++call.row) {
    if (faulty[call.row] == 0 || !is_set(call.live(), call.row)) continue;
    if (indexing.zero_fails && indices[call.row] == 0) {
      call.fail_always("INVALID_INDEX_OF_ZERO",
                       "There is no index 0 here: the first element is 1, and the last is -1.");
    } else {
      call.fail(indexing.missing, "The index {} is outside an array of {} elements. `{}` gives NULL instead.",
                indices[call.row], call[0].length(call.row), indexing.from_one ? "try_element_at" : "get");
    }
  }
}

NodePtr index_array(Binding& binding, const Indexing& indexing) {
  const bool can_fail = indexing.zero_fails || !indexing.missing.empty();
  binding.traits.cheap = !can_fail;
  return binding.make(binding.type(0).element(), [=](Call& call) {
    const Index* positions = call[1].values<Index>();
    if (indexing.from_one) {
      const auto position = [indices = positions, starts = call[0].starts(), ends = call[0].ends](Index row) {
        const Index length = ends[row] - starts[row];
        return indices[row] + (indices[row] < 0 ? length : -1);
      };
      positions = tabulate(call.arena().allocate<Index>(call.size()), call.size(), position);
    }
    if (can_fail) report_missing(call, indexing, positions);
    return elements_at(call.arena(), call[0], positions);
  });
}

/// Narrows a BIGINT index. Spark drops its high bits; the standard mode keeps it outside every array.
void narrow_index(Binding& binding) {
  if (!binding.type(1).is(Kind::int64)) return;
  const bool wraps = binding.mode() != Mode::standard;
  const auto narrow = [wraps](Call& call) {
    const auto index = [wraps, wide = call[0].values<std::int64_t>()](Index row) {
      const auto low = static_cast<Index>(wide[row]);
      return (wraps | (low == wide[row])) ? low : std::numeric_limits<Index>::max();
    };
    return flat_vector(tabulate(call.arena().allocate<Index>(call.size()), call.size(), index), call.size());
  };
  binding.arguments[1].node = make_call("index", Kind::int32, {binding[1]}, narrow, {.cheap = true});
}

NodePtr look_up_key(Binding& binding) {
  binding.expect_orderable(binding.type(0).key());
  add_search_index(binding, 0, 1);
  return binding.make(binding.type(0).value(), [](Call& call) {
    const Index* positions = first_matches(call, map_part(call[0], 0), call[1]);
    return elements_at(call.arena(), map_part(call[0], 1), positions);
  });
}

NodePtr bind_element_at(Binding& binding, bool is_try) {
  if (binding.type(0).is(Kind::map)) {
    unify_with_key(binding, Widening::lossless);
    return look_up_key(binding);
  }
  if (!binding.type(0).is(Kind::array)) binding.refuse_type(0, "an ARRAY or a MAP");
  const Mode mode = binding.mode();
  if (mode == Mode::standard) narrow_index(binding);
  expect_position(binding, 1);
  return index_array(binding, {.from_one = true,
                               .zero_fails = mode != Mode::standard,
                               .missing = mode == Mode::ansi && !is_try ? "INVALID_ARRAY_INDEX_IN_ELEMENT_AT" : ""});
}

NodePtr bind_subscript(Binding& binding) {
  const Type base = binding.type(0);

  if (base.is(Kind::map)) {
    binding.expect(1, base.key());
    return look_up_key(binding);
  }
  if (base.is(Kind::structure))
    binding.refuse("INVALID_EXTRACT_FIELD_TYPE", "A struct's field is named by a string literal.");
  if (!base.is(Kind::array)) {
    binding.refuse("INVALID_EXTRACT_BASE_FIELD_TYPE",
                   fmt::format("A value of type {} has no elements.", base.to_sql()));
  }
  if (binding.type(1).is(Kind::null)) binding.cast_argument(1, Kind::int32);
  narrow_index(binding);
  expect_position(binding, 1);
  return index_array(binding, {.missing = binding.mode() == Mode::ansi ? "INVALID_ARRAY_INDEX" : ""});
}

NodePtr bind_size(Binding& binding, bool null_is_minus_one) {
  if (!binding.type(0).is(Kind::map)) expect_exactly(binding, 0, Kind::array);
  binding.traits = {.accepts_null = null_is_minus_one ? 1U : 0U, .cheap = true};
  return binding.make(Kind::int32, [null_is_minus_one](Call& call) {
    const auto length = [starts = call[0].starts(), ends = call[0].ends](Index row) { return ends[row] - starts[row]; };
    Index* lengths = tabulate(call.arena().allocate<Index>(call.size()), call.size(), length);
    if (const Mask valid = call[0].valid; null_is_minus_one && valid != nullptr) {
      // For a NULL the second term is -1, which has every bit set.
      tabulate(lengths, call.size(), [=](Index row) { return lengths[row] | (valid[row] - 1); });
    }
    return flat_vector(lengths, call.size());
  });
}

}  // namespace

void define_lookups(FunctionRegistry& registry) {
  registry.define("element_at", "An array's element, counted from 1 or back from -1, or a map's value for a key.")
      .parameters("collection, index")
      .example("element_at(array('a', 'b', 'c'), -1)", "c")
      .example("element_at(map('x', 3), 'x')", "3")
      .bind([](Binding& binding) { return bind_element_at(binding, false); });

  registry.define("try_element_at", "As `element_at`, but an index past the end gives NULL in every mode.")
      .parameters("collection, index")
      .example("try_element_at(array('a'), 2)", "NULL")
      .bind([](Binding& binding) { return bind_element_at(binding, true); });

  registry.define("get", "An array's element, counted from 0; NULL if there is none.")
      .parameters("array, index")
      .example("get(array('a', 'b'), 1)", "b")
      .bind([](Binding& binding) {
        binding.expect_kind(0, Kind::array);
        binding.expect(1, Kind::int32);
        return index_array(binding, {});
      });

  registry.define("[]", "An array's element, counted from 0, or a map's value for a key.")
      .parameters("collection, index")
      .example("array('a', 'b')[0]", "a")
      .display("{0}[{1}]")
      .bind(bind_subscript);

  registry.define("size", "The number of elements of an array or a map. In the legacy mode, NULL has -1.")
      .alias("cardinality")
      .parameters("collection")
      .example("size(array(4, NULL))", "2")
      .bind([](Binding& binding) {
        return bind_size(binding, binding.settings().is_legacy() && binding.settings().has_legacy_size_of_null);
      });

  registry.define("array_size", "The number of elements of an array.")
      .parameters("array")
      .example("array_size(array())", "0")
      .bind([](Binding& binding) {
        expect_exactly(binding, 0, Kind::array);
        return bind_size(binding, false);
      });
}

}  // namespace iskra::inline functions
