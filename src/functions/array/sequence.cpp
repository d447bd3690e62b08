#include "functions/array/arguments.h"
#include "functions/array/time_sequence.h"
#include "functions/cast/caster.h"
#include "vector/segments.h"

namespace iskra::inline functions {
namespace {

template <class T>
Vector count_by_steps(Call& call) {
  const T* starts = call[0].values<T>();
  const T* stops = call[1].values<T>();
  const auto step_of = [&](Index row) -> std::int64_t {
    if (call.count() > 2) return call[2].values<T>()[row];
    return starts[row] <= stops[row] ? 1 : -1;
  };
  const Mask live = call.live();
  const Segments segments = make_segments(call.arena(), call.size(), [&](Index row) -> std::int64_t {
    if (!is_set(live, row)) return 0;
    call.row = row;
    const Int128 distance = Int128{stops[row]} - starts[row];
    const std::int64_t step = step_of(row);
    if (distance == 0) return 1;
    if (step == 0 || (distance > 0) != (step > 0)) {
      call.fail("_LEGACY_ERROR_TEMP_3243", "Steps of {} never lead from {} to {}.", step, +starts[row], +stops[row]);
      return 0;
    }
    return allowed_length(call, (step == 1 ? distance : distance / step) + 1);
  });
  T* values = call.arena().allocate_padded<T>(segments.total());
  for (Index row = 0; row < call.size(); ++row) {
    const auto step = static_cast<std::uint64_t>(step_of(row));
    auto next = static_cast<std::uint64_t>(starts[row]);
    // Whole blocks, which run into the next row, save the branch on a short row's length.
    constexpr Index block = 16;
    checked_loop(0, (segments.length(row) - 1) / block + 1, [&, own = values + segments.offsets[row]](Index number) {
#pragma GCC unroll 16
      for (Index i = 0; i < block; ++i, next += step) own[block * number + i] = static_cast<T>(next);
    });
  }
  return list_of(call.arena(), segments, flat_vector(values, segments.total()));
}

NodePtr bind_sequence(Binding& binding) {
  if (binding.type(0).is_datetime() || binding.type(1).is_datetime()) return bind_time_sequence(binding);
  const Type type = binding.unify();
  if (!type.is_integral()) {
    binding.refuse("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES",
                   fmt::format("`sequence` counts integers, dates or timestamps, not {}.", type.to_sql()));
  }
  return binding.make(Type::array(type),
                      with_integer_type(type.kind(), []<class T>(T) -> Kernel { return count_by_steps<T>; }));
}

}  // namespace

void define_sequence(FunctionRegistry& registry) {
  registry.define("sequence", "The integers, dates or timestamps from `start` to `stop`, both included, `step` apart.")
      .parameters("start, stop, step?")
      .example("sequence(10, 1, -4)", "[10, 6, 2]")
      .example("sequence(DATE '2024-01-31', DATE '2024-03-31', INTERVAL 1 MONTH)",
               "[2024-01-31, 2024-02-29, 2024-03-31]")
      .bind(bind_sequence);
}

}  // namespace iskra::inline functions
