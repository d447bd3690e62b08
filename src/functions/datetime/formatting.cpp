// Dates and timestamps to and from text by a pattern.
#include "base/error.h"
#include "base/names.h"
#include "expr/scalar.h"
#include "functions/cast/cast.h"
#include "functions/datetime/arguments.h"
#include "types/datetime_pattern.h"
#include "types/datetime_text.h"
#include "types/legacy_pattern.h"

namespace iskra::inline functions {
namespace {

/// A constant pattern is compiled when the call is bound, and any other for its row.
class PatternArgument {
 public:
  PatternArgument(Binding& binding, DatetimePattern::Use use) : use_(use) {
    binding.expect(1, Kind::string);
    const auto text = binding.constant<std::string_view>(1);
    if (!text || binding[0]->is_null()) return;
    try {
      constant_.emplace(*text, use);
    } catch (const Error&) {
      // Spark computes a constant value before it reads the pattern.
      if (binding[0]->is_foldable()) binding.expect_constant(0);
      throw;
    }
  }

  /// `work(pattern)`, unless the pattern is not valid and fails the row.
  template <class Work>
  [[gnu::always_inline]] auto operator()(Call& call, std::string_view text, Work work) const {
    const auto own = constant_ ? nullptr : compile(call, text);
    return constant_ || own ? work(own ? *own : *constant_) : decltype(work(*own)){};
  }

 private:
  [[gnu::noinline]] std::unique_ptr<DatetimePattern> compile(Call& call, std::string_view text) const {
    try {
      return std::make_unique<DatetimePattern>(text, use_);
    } catch (const Error& error) {
      if (stops_the_query(error)) throw;
      call.fail_always(error.condition(), "{}", error.message());
      return nullptr;
    }
  }

  DatetimePattern::Use use_;
  std::optional<DatetimePattern> constant_;
};

/// `locate(value)` gives the value's wall clock and its offset.
template <class Value, class Locate>
NodePtr apply_format(Binding& binding, Locate locate) {
  return apply(binding, scalar([locate, read = PatternArgument(binding, DatetimePattern::Use::formatting),
                                zone = binding.settings().zone](Call& call, Value value, std::string_view text) {
                 return read(call, text, [&](const DatetimePattern& pattern) {
                   auto [wall, offset] = locate(value, *zone);
                   char* out = call.arena().allocate_text(pattern.max_size());
                   return std::string_view(out, pattern.write(out, wall, *zone, offset));
                 });
               }));
}

[[gnu::always_inline]] inline std::pair<WallClock, std::int32_t> locate(Timestamp time, const TimeZone& zone) {
  const std::int32_t offset = zone.offset_at(time);
  return {to_wall_clock(time.micros, offset), offset};
}

/// `work(call, pattern, value)` under `timeParserPolicy=LEGACY`.
template <class Value, class Work>
NodePtr apply_legacy_pattern(Binding& binding, Work work) {
  binding.expect(1, Kind::string);
  const std::shared_ptr<const TimeZone>& zone = binding.settings().zone;
  std::optional<LegacyPattern> constant;
  if (const auto letters = binding.constant<std::string_view>(1)) constant.emplace(*letters, zone);
  return apply(binding, scalar([constant, zone, work](Call& call, Value value, std::string_view letters) {
                 return constant ? work(call, *constant, value) : work(call, LegacyPattern(letters, zone), value);
               }));
}

NodePtr bind_date_format(Binding& binding) {
  if (binding.settings().has_legacy_time_patterns) {
    return apply_legacy_pattern<Timestamp>(binding, [](Call& call, const LegacyPattern& pattern, Timestamp time) {
      const std::string text = pattern.format(time);
      char* out = call.arena().allocate_text(text.size());
      return std::string_view(out, text.copy(out, text.size()));
    });
  }
  if (binding.type(0).is(Kind::date) && binding.settings().zone->is_fixed()) {
    return apply_format<Date>(
        binding, [](Date date, const TimeZone& zone) { return std::pair(WallClock{date}, zone.offset_at({})); });
  }
  binding.expect(0, Kind::timestamp);
  return apply_format<Timestamp>(binding, [](Timestamp time, const TimeZone& zone) { return locate(time, zone); });
}

/// Spark lets the count of microseconds wrap in every mode.
NodePtr bind_from_unixtime(Binding& binding) {
  if (binding.settings().has_legacy_time_patterns) {
    const NodePtr time = binding.call("timestamp_seconds", {binding.cast(binding[0], Kind::int64)});
    return binding.call("date_format", {time, binding[1]});
  }
  return apply_format<std::int64_t>(binding, [](std::int64_t seconds, const TimeZone& zone) {
    return locate({static_cast<std::int64_t>(Int128{seconds} * micros_per_second)}, zone);
  });
}

[[gnu::noinline]] std::nullopt_t fail_to_parse(Call& call, std::string_view text, std::string_view pattern) {
  if (call.is_lenient()) return call.give_null();
  return call.fail("CANNOT_PARSE_TIMESTAMP",
                   "{} is no real time in the pattern {}. `try_to_timestamp` gives NULL instead.", excerpt(text),
                   excerpt(pattern));
}

template <class Parse>
NodePtr apply_parser(Binding& binding, Parse parse) {
  return apply(binding, scalar([parse, read = PatternArgument(binding, DatetimePattern::Use::parsing)](
                                   Call& call, std::string_view text, std::string_view letters) {
                 return read(call, letters, [&](const DatetimePattern& pattern) {
                   auto time = parse(pattern, text);
                   if (!time) fail_to_parse(call, text, letters);
                   return time.value_or(typename decltype(time)::value_type{});
                 });
               }));
}

/// Without a pattern it is a cast, and so it is for what is not a string.
NodePtr bind_parse(Binding& binding, Kind kind) {
  const bool takes_number = kind == Kind::timestamp && binding.count() == 1 && binding.type(0).is_numeric();
  if (!takes_number) binding.expect_one_of(0, {Kind::string, Kind::date, Kind::timestamp, Kind::timestamp_ntz});
  if (binding.count() > 1) binding.expect(1, Kind::string);
  if (binding.count() == 1 || !binding.type(0).is(Kind::string)) {
    return binding.cast(binding[0], kind, binding.name().starts_with("try_") ? CastStyle::attempt : CastStyle::by_mode);
  }
  if (kind == Kind::timestamp_ntz) {
    return apply_parser(binding, [](const DatetimePattern& pattern, std::string_view text) {
      return pattern.parse_timestamp_ntz(text);
    });
  }
  if (binding.settings().has_legacy_time_patterns) {
    const auto parse = [](Call& call, const LegacyPattern& pattern, std::string_view text) {
      std::optional<Timestamp> time = pattern.parse(text);
      if (!time) fail_to_parse(call, text, pattern.letters());
      return time.value_or(Timestamp{});
    };
    return binding.cast(apply_legacy_pattern<std::string_view>(binding, parse), kind);
  }
  return binding.cast(
      apply_parser(binding,
                   [zone = binding.settings().zone](const DatetimePattern& pattern, std::string_view text) {
                     return pattern.parse_timestamp(text, *zone);
                   }),
      kind);
}

NodePtr bind_to_time(Binding& binding) {
  if (binding.name().starts_with("try_")) {
    binding.display = fmt::format("try_to_time(to_time({}))", binding.displayed_arguments());
  }
  if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::string);
  const auto or_fail = [](Call& call, std::string_view text, std::optional<Time> time) {
    if (!time) call.fail("CANNOT_PARSE_TIME", "{} is no time of day. `try_to_time` gives NULL instead.", excerpt(text));
    return time.value_or(Time{});
  };
  if (binding.count() == 1) {
    return apply(binding,
                 scalar([=](Call& call, std::string_view text) { return or_fail(call, text, parse_time(text)); }));
  }
  return apply(binding, scalar([or_fail, read = PatternArgument(binding, DatetimePattern::Use::parsing)](
                                   Call& call, std::string_view text, std::string_view letters) {
                 return read(call, letters, [&](const DatetimePattern& pattern) {
                   return or_fail(call, text, pattern.parse_time(text));
                 });
               }));
}

NodePtr bind_unix_timestamp(Binding& binding) {
  binding.expect(1, Kind::string);
  const NodePtr time = binding.type(0).is(Kind::timestamp_ntz) ? retype(binding[0], Kind::timestamp)
                                                               : bind_parse(binding, Kind::timestamp);
  return binding.call("div", {retype(time, Kind::int64), make_literal(micros_per_second)});
}

template <Kind kind>
NodePtr bind_to(Binding& binding) {
  const bool follows_setting = kind == Kind::timestamp && !binding.name().ends_with("_ltz");
  return bind_parse(binding, follows_setting ? binding.settings().timestamp_kind() : kind);
}

}  // namespace

void define_datetime_formatting(FunctionRegistry& registry) {
  registry.define("date_format", "The timestamp as text, by Java's pattern letters.")
      .parameters("timestamp, format")
      .example("date_format('2024-02-29 17:05:00', 'EEE d MMM yy, h:mm a')", "Thu 29 Feb 24, 5:05 PM")
      .bind(bind_date_format);
  registry.define("from_unixtime", "The instant so many seconds after 1970 began in UTC, as text.")
      .parameters("seconds, format = 'yyyy-MM-dd HH:mm:ss'")
      .example("from_unixtime(86400, 'dd.MM.yyyy')", "02.01.1970")
      .bind(bind_from_unixtime);
  registry.define("to_date", "The date in a text, by a pattern or as a cast reads it.")
      .parameters("text, format?")
      .example("to_date('29/02/2024', 'dd/MM/yyyy')", "2024-02-29")
      .lenient_in_legacy()
      .bind(bind_to<Kind::date>);
  registry.define("try_to_date", "As `to_date`, but NULL for a text that is no date.")
      .parameters("text, format?")
      .example("try_to_date('2023-02-29')", "NULL")
      .lenient()
      .bind(bind_to<Kind::date>);
  registry.define("to_time", "The time of day in a text, by a pattern or as a cast reads it.")
      .parameters("str, format?")
      .example("to_time('7.05 PM', 'h.mm a')", "19:05:00")
      .bind(bind_to_time);
  registry.define("try_to_time", "As `to_time`, but NULL for a text that is no time of day.")
      .parameters("str, format?")
      .example("try_to_time('24:00')", "NULL")
      .lenient()
      .bind(bind_to_time);
  registry.define("to_timestamp", "The instant in a text, by a pattern or as a cast reads it.")
      .alias("to_timestamp_ltz")
      .parameters("text, format?")
      .example("to_timestamp('1 Jul 2024 12:00 +02', 'd MMM yyyy HH:mm X')", "2024-07-01 10:00:00")
      .lenient_in_legacy()
      .bind(bind_to<Kind::timestamp>);
  registry.define("try_to_timestamp", "As `to_timestamp`, but NULL for a text that is no time.")
      .parameters("text, format?")
      .example("try_to_timestamp('25:00', 'HH:mm')", "NULL")
      .lenient()
      .bind(bind_to<Kind::timestamp>);
  registry.define("to_timestamp_ntz", "The wall-clock time in a text, by a pattern or as a cast reads it.")
      .parameters("text, format?")
      .example("to_timestamp_ntz('202407011230', 'yyyyMMddHHmm')", "2024-07-01 12:30:00")
      .lenient_in_legacy()
      .bind(bind_to<Kind::timestamp_ntz>);
  registry.define("unix_timestamp", "The seconds since 1970 began in UTC of a text, a date or a timestamp, or of now.")
      .parameters("time = current_timestamp(), format = 'yyyy-MM-dd HH:mm:ss'")
      .example("unix_timestamp('1970-01-02 00:00:30')", "86430")
      .lenient_in_legacy()
      .bind(bind_unix_timestamp);
  registry.define("to_unix_timestamp", "As `unix_timestamp`, but the time must be given.")
      .parameters("time, format = 'yyyy-MM-dd HH:mm:ss'")
      .example("to_unix_timestamp('2001', 'yyyy')", "978307200")
      .lenient_in_legacy()
      .bind(bind_unix_timestamp);
}

}  // namespace iskra::inline functions
