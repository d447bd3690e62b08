#include "functions/cast/cast.h"

#include <array>

#include "functions/cast/caster.h"
#include "functions/cast/variants.h"
#include "types/coercion.h"
#include "types/time_zone.h"
#include "types/transform.h"
#include "vector/value_text.h"

namespace iskra::inline functions {
namespace {

[[noreturn]] void refuse_cast(const Type& from, const Type& to, const Span& span) {
  const std::string fact = fmt::format("{} cannot be cast to {}", from.to_sql(), to.to_sql());
  if ((from.is(Kind::date) && to.is_numeric()) || (from.is_numeric() && to.is(Kind::date))) {
    throw Error("DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION",
                fmt::format("{}. `unix_date` and `date_from_unix_date` convert to and from days since 1970.", fact),
                span);
  }
  if (can_cast(from, to, Mode::legacy)) {
    throw Error("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION", fact + ", except by CAST in the legacy mode.", span);
  }
  throw Error("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", fact + ".", span);
}

struct Shorthand {
  std::string_view name;
  Kind kind;
  std::string_view description;
  Function::Example example;
};

constexpr std::array<Shorthand, 13> shorthands = {{
    {"boolean", Kind::boolean, "The value cast to BOOLEAN.", {"boolean('yes')", "true"}},
    {"tinyint", Kind::int8, "The value cast to TINYINT.", {"tinyint('12')", "12"}},
    {"smallint", Kind::int16, "The value cast to SMALLINT.", {"smallint(true)", "1"}},
    {"int", Kind::int32, "The value cast to INT.", {"int(-7.9)", "-7"}},
    {"bigint", Kind::int64, "The value cast to BIGINT.", {"bigint(TIMESTAMP '1970-01-01 00:01:00Z')", "60"}},
    {"float", Kind::float32, "The value cast to FLOAT.", {"float('-inf')", "-Infinity"}},
    {"double", Kind::float64, "The value cast to DOUBLE.", {"double(12345678)", "1.2345678E7"}},
    {"decimal", Kind::decimal, "The value cast to DECIMAL(10,0).", {"decimal('6.5')", "7"}},
    {"string", Kind::string, "The value cast to STRING.", {"string(array(1, NULL))", "[1, null]"}},
    {"binary", Kind::binary, "The value cast to BINARY.", {"binary('ok')", "[6F 6B]"}},
    {"date", Kind::date, "The value cast to DATE.", {"date('2024-2-9')", "2024-02-09"}},
    {"time", Kind::time, "The value cast to TIME.", {"time('7:30 pm')", "19:30:00"}},
    {"timestamp",
     Kind::timestamp,
     "The value cast to TIMESTAMP.",
     {"timestamp('2024-02-09T7:30')", "2024-02-09 07:30:00"}},
}};

}  // namespace

std::nullopt_t fail_out_of_range(Call& call) {
  if (call.is_lenient()) return call.give_null();
  std::string value;
  append_text(value, call.at(0), call.type(0), TextStyle::cast, *TimeZone::utc());
  return call.fail(call.type().is(Kind::decimal) ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" : "CAST_OVERFLOW",
                   "{:.100} does not fit in {}. `try_cast` gives NULL instead.", value, call.type().to_sql());
}

Node Caster::draft(const NodePtr& value, const Type& type, Overload overload) const {
  const bool attempt = style_ == CastStyle::attempt;
  const Traits traits{.takes_constants = true,
                      .cheap = overload.cheap,
                      .infallible = overload.infallible,
                      .lenient = attempt || is_legacy()};
  return {.form = FunctionCall{std::move(overload.kernel), traits},
          .arguments = {value},
          .type = type,
          .name = attempt       ? "try_cast"
                  : is_legacy() ? "legacy_cast"
                                : "cast",
          .span = span_};
}

NodePtr Caster::cast(const NodePtr& value, const Type& type) const {
  const Type& from = value->type;
  if (from == type) return value;
  if (value->is_null()) return make_null(type);
  if (from.is(Kind::variant)) return from_variant(value, type);
  if (type.is(Kind::variant)) return step(value, type, variant_maker());
  if (from.is(Kind::null) || (from.is(Kind::date) && !type.is_datetime() && !type.is(Kind::string))) {
    const auto nulls = [](Call& call) { return null_vector(call.arena(), call.type(), call.size()); };
    return step(value, type, {.kernel = nulls, .cheap = true});
  }
  if (type.is(Kind::string)) {
    return type.has_collation() ? retype(cast(value, Kind::string), type) : to_string(value);
  }
  if (type.is_nested()) return cast_nested(value, type);
  if (from.is(Kind::string)) return from_string(value, type);
  if (from.is(Kind::time)) return from_time(value, type);
  if (type.is_datetime()) return to_datetime(value, type);
  if (type.is_ansi_interval()) return never_legacy().to_interval(value, type);
  if (from.is_ansi_interval()) return never_legacy().from_interval(value, type);
  if (from.is(Kind::timestamp)) return from_timestamp(value, type);
  if (from.is(Kind::boolean)) return cast(retype(value, Kind::int8), type);
  if (from.is(Kind::decimal)) return from_decimal(value, type);
  return from.is_floating() ? from_double(value, type) : from_integer(value, type);
}

NodePtr retype(const NodePtr& value, const Type& type) {
  Kernel kernel = [](Call& call) { return call[0]; };
  if (const Storage storage = storage_of(type); type.is(Kind::decimal) && storage != storage_of(value->type)) {
    kernel = [storage](Call& call) { return with_digits_in(call.arena(), call[0], storage); };
  }
  return make_call("retype", type, {value}, kernel, {.accepts_null = 1, .takes_constants = true, .cheap = true},
                   value->span);
}

NodePtr make_cast(const NodePtr& value, const Type& type, CastStyle style, const Settings& settings, const Span& span) {
  const Type target = without_lengths(type);
  // TRY_CAST follows ANSI's rules, but the legacy ones inside nested types.
  const bool legacy =
      style == CastStyle::by_mode ? settings.is_legacy() : style == CastStyle::attempt && type.is_nested();
  if (!can_cast(value->type, target, legacy ? Mode::legacy : Mode::ansi)) refuse_cast(value->type, target, span);
  return Caster(style, settings, span).cast(value, target);
}

void define_cast_functions(FunctionRegistry& registry) {
  // The grammar reads these two itself. They are declared for the help and the reference.
  const auto needs_type = [](Binding& binding) -> NodePtr {
    binding.refuse("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", fmt::format("Write {}(value AS type).", binding.name()));
  };
  registry.define("cast", "`cast(value AS type)`, or `value::type`: the value in another type.")
      .parameters("value")
      .example("cast(array('1', '2.5') AS ARRAY<DOUBLE>)", "[1.0, 2.5]")
      .bind(needs_type);
  registry.define("try_cast", "`try_cast(value AS type)`: as `cast`, but NULL where the value does not fit.")
      .parameters("value")
      .example("try_cast('many' AS INT)", "NULL")
      .bind(needs_type);

  for (const Shorthand& shorthand : shorthands) {
    registry.define(shorthand.name, shorthand.description)
        .parameters("expr")
        .example(shorthand.example.expression, shorthand.example.result)
        .display("{0}")
        .bind([kind = shorthand.kind](Binding& binding) { return binding.cast(binding[0], kind); });
  }
}

}  // namespace iskra::inline functions
