// `window` and `session_window`. A query turns their nodes into a column of its rows.
#include <fmt/format.h>

#include "base/names.h"
#include "expr/scalar.h"
#include "types/calendar.h"
#include "types/interval_text.h"

namespace iskra::inline functions {
namespace {

/// Casts the time to a timestamp, and gives the type of a window over it.
Type window_type(Binding& binding) {
  const Type& time = binding.expect_one_of(0, {Kind::timestamp, Kind::timestamp_ntz});
  return Type::structure({{"start", time}, {"end", time}});
}

/// Spark takes a duration with or without the word INTERVAL.
std::int64_t duration(Binding& binding, std::size_t argument) {
  const Type type = binding.type(argument);
  const Cell value = binding.expect_constant(argument, "INVALID_PARAMETER_VALUE.DURATION");
  if (!value.is_null() && type.is(Kind::int32)) return value.as<std::int32_t>();
  if (!value.is_null() && type.is(Kind::int64)) return value.as<std::int64_t>();
  if (value.is_null() || !type.is(Kind::string)) binding.refuse_type(argument, "a text such as '10 minutes'");
  const std::optional<Interval> interval = parse_interval(value.as<std::string_view>());
  if (!interval)
    binding.refuse("CANNOT_PARSE_INTERVAL", fmt::format("{} is no duration.", excerpt(value.as<std::string_view>())));
  const Int128 micros = Int128{interval->days} * micros_per_day + interval->micros;
  if (interval->months != 0 || micros != static_cast<std::int64_t>(micros)) {
    binding.refuse("INVALID_PARAMETER_VALUE.DURATION",
                   "A window is counted in weeks or less, since months differ in length.");
  }
  return static_cast<std::int64_t>(micros);
}

NodePtr bind_window(Binding& binding) {
  // A window of windows holds those that end in it.
  if (binding.type(0).is(Kind::structure)) binding.arguments[0].node = binding.call("window_time", {binding[0]});
  const Type type = window_type(binding);
  const std::int64_t length = duration(binding, 1);
  const std::int64_t slide = binding.count() > 2 ? duration(binding, 2) : length;
  const std::int64_t offset = binding.count() > 3 ? duration(binding, 3) : 0;
  if (length <= 0 || slide <= 0)
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A window and its slide must be longer than nothing.");
  if (slide > length || offset >= slide || offset <= -slide) {
    binding.refuse("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION",
                   "The slide must be at most the window, and the start less than the slide.");
  }
  const auto windows_of = [=](Call& call, Builder& out, Timestamp time) {
    const Int128 into = ((Int128{time.micros} - offset) % slide + slide) % slide;
    for (Int128 start = time.micros - into; start + length > time.micros; start -= slide) {
      if (start != static_cast<std::int64_t>(start) || start + length != static_cast<std::int64_t>(start + length)) {
        return void(call.fail_always("DATETIME_OVERFLOW", "The window lies outside the range of timestamps."));
      }
      out.elements().field(0).append(static_cast<std::int64_t>(start));
      out.elements().field(1).append(static_cast<std::int64_t>(start + length));
      out.elements().close();
    }
    out.close();
  };
  const std::string name = fmt::format("windows of {} every {} from {}", length, slide, offset);
  Node node = binding.draft(TimeWindowCall(), type);
  node.arguments = {make_call(name, Type::array(type), {binding[0]}, scalar(windows_of).kernel, {}, node.span)};
  binding.display = "window";
  return finish(std::move(node));
}

NodePtr bind_session_window(Binding& binding) {
  const Type type = window_type(binding);
  if (binding.type(1).is(Kind::string)) binding.cast_argument(1, Kind::interval);
  if (!binding.type(1).is(Kind::interval))
    binding.refuse_type(1, "a text such as '10 minutes', or a calendar interval");
  Node node = binding.draft(TimeWindowCall{.is_session = true}, type);
  node.arguments = {binding[0], binding.call("+", {binding[0], binding[1]})};
  binding.display = "session_window";
  return finish(std::move(node));
}

NodePtr bind_window_time(Binding& binding) {
  const std::span<const Field> fields = binding.type(0).fields();
  const bool has_bounds = fields.size() == 2 && fields[0].name == "start" && fields[1].name == "end" &&
                          (fields[1].type.is(Kind::timestamp) || fields[1].type.is(Kind::timestamp_ntz));
  if (!has_bounds || binding[0]->meaning() == Meaning::struct_constructor) binding.refuse_type(0, "a window");
  return binding.make(fields[1].type, [](Call& call) {
    // Without a sign, whatever lies under a NULL wraps harmlessly.
    const Vector& ends = call[0].field(1);
    const auto before_end = [all = ends.values<std::uint64_t>()](Index row) { return all[row] - 1; };
    return flat_vector(tabulate(call.arena().allocate<std::uint64_t>(ends.size), ends.size, before_end), ends.size,
                       ends.valid);
  });
}

}  // namespace

void define_time_windows(FunctionRegistry& registry) {
  registry
      .define("window", "The windows of time that hold the row, which is repeated for each. It is a key for GROUP BY.")
      .parameters("time_column, window_duration, slide_duration?, start_time?")
      .means(Meaning::time_window)
      .example(
          "SELECT window.start, count(*) FROM VALUES (TIMESTAMP '2024-03-01 10:07') AS t(at) GROUP BY window(at, '5 "
          "minutes')",
          "2024-03-01 10:05:00, 1")
      .bind(bind_window);
  registry
      .define("session_window",
              "The session that holds the row: it lasts while rows follow within the gap. It is a key for GROUP BY.")
      .parameters("time_column, gap_duration")
      .means(Meaning::time_window)
      .example(
          "SELECT session_window.end FROM VALUES (TIMESTAMP '2024-03-01 10:07'), (TIMESTAMP '2024-03-01 10:09') AS "
          "t(at) GROUP BY session_window(at, '5 minutes')",
          "2024-03-01 10:14:00")
      .bind(bind_session_window);
  registry.define("window_time", "The last instant of a window.")
      .parameters("window_column")
      .means(Meaning::window_time)
      .example("SELECT window_time(window(at, '5 minutes')) FROM VALUES (TIMESTAMP '2024-03-01 10:07') AS t(at)",
               "2024-03-01 10:09:59.999999")
      .bind(bind_window_time);
}

}  // namespace iskra::inline functions
