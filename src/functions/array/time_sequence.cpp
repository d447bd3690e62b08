#include "functions/array/time_sequence.h"

#include <array>

#include "expr/scalar.h"
#include "functions/array/arguments.h"
#include "functions/datetime/arguments.h"

namespace iskra::inline functions {
namespace {

/// Calls `emit` with each instant. Each is reckoned from the start, so a short month does not shift later ones.
template <class Emit>
bool walk(Call& call, Timestamp start, Timestamp stop, Interval step, const TimeZone& zone, Emit emit) {
  const Int128 distance = Int128{stop.micros} - start.micros;
  const Int128 least_step = (Int128{step.months} * 28 + step.days) * micros_per_day + step.micros;
  if (distance != 0 && (least_step == 0 || (distance > 0) != (least_step > 0))) {
    call.fail("_LEGACY_ERROR_TEMP_3243", "The step never leads from the start to the stop.");
    return false;
  }
  const std::int64_t expected = allowed_length(call, least_step == 0 ? 1 : distance / least_step + 1);
  if (expected == 0) return false;
  call.context().tracker().require(static_cast<std::size_t>(expected) * sizeof(Timestamp));
  for (std::int64_t i = 0;; ++i) {
    if (i % 4096 == 0) check_interrupt();
    const auto interval = multiply(step, i);
    const auto time = interval ? add_interval(start, *interval, zone) : std::nullopt;
    if (!time || (least_step < 0 ? time->micros < stop.micros : time->micros > stop.micros)) break;
    emit(*time);
    if (least_step == 0) break;
  }
  return true;
}

void append_sequence(Call& call, Builder& out, Cell first, Cell last, const TimeZone& zone) {
  const bool dates = call.type(0).is(Kind::date);
  const auto instant = [&](Cell value) {
    return dates ? or_overflow(call, zone.to_instant({value.as<Date>()})) : value.as<Timestamp>();
  };
  const auto start = instant(first);
  const auto stop = instant(last);
  if (!start || !stop) return;
  const Interval step =
      call.count() > 2 ? as_interval(call.at(2), call.type(2)) : Interval{0, start->micros <= stop->micros ? 1 : -1, 0};
  if (dates && step.months == 0 && step.days == 0 && step.micros != 0) {
    call.fail("_LEGACY_ERROR_TEMP_3242", "A step between dates must be a day or more.");
    return;
  }
  const auto emit = [&](Timestamp time) {
    dates ? out.elements().append(zone.to_wall_clock(time).date) : out.elements().append(time);
  };
  if (walk(call, *start, *stop, step, zone, emit)) out.close();
}

}  // namespace

NodePtr bind_time_sequence(Binding& binding) {
  const Type type = binding.unify(std::array<std::size_t, 2>{0, 1});
  const bool has_step =
      binding.count() == 2 || binding.type(2).is_ansi_interval() || binding.type(2).is(Kind::interval);
  if (!type.is_datetime() || !has_step) {
    binding.refuse("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES",
                   "A sequence of dates or timestamps needs an interval as its step.");
  }
  return apply(binding, scalar([zone = zone_for(binding, type)](Call& call, Builder& out, Cell first, Cell last) {
                 append_sequence(call, out, first, last, *zone);
               }),
               Type::array(type));
}

}  // namespace iskra::inline functions
