#include "functions/formats/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/call.h"
#include "formats/type_json.h"
#include "syntax/parse.h"
#include "vector/copy.h"

namespace iskra::inline functions {
namespace {

bool has_bounded_string(const Type& type) {
  return (type.is(Kind::string) && type.length() >= 0) ||
         std::ranges::any_of(type.fields(), has_bounded_string, &Field::type);
}

}  // namespace

FormatOptions take_options(Binding& binding, std::size_t argument, void (*check)(const FormatOptions&)) {
  binding.display = fmt::format("{}({})", binding.name(), binding.arguments[0].display);
  FormatOptions options;
  if (binding.count() <= argument) return options;
  constexpr std::string_view not_a_map = "INVALID_OPTIONS.NON_MAP_FUNCTION";
  constexpr std::string_view not_text = "INVALID_OPTIONS.NON_STRING_TYPE";
  const Type type = binding.type(argument);
  const std::string message =
      fmt::format("The options of `{}` are a map of strings, such as map('mode', 'FAILFAST').", binding.name());
  if (!type.is(Kind::map)) binding.refuse(not_a_map, message);
  const Cell map = binding.expect_constant(argument, not_a_map);
  if (map.is_null()) binding.refuse(not_a_map, message);
  if (type != Type::map(Kind::string, Kind::string)) binding.refuse(not_text, message);
  for (Index i = 0; i < map.length(); ++i) {
    const Cell entry = map.element(i);
    if (entry.field(1).is_null()) binding.refuse(not_text, message);
    options.set(entry.field(0).as<std::string_view>(), entry.field(1).as<std::string_view>());
  }
  check(options);
  binding.consume(argument);
  return options;
}

Type take_schema(Binding& binding, std::size_t argument) {
  constexpr std::string_view condition = "INVALID_SCHEMA.NON_STRING_LITERAL";
  const Cell schema = binding.expect_constant(argument, condition);
  if (!binding.type(argument).is(Kind::string) || schema.is_null()) {
    binding.refuse(condition,
                   fmt::format("The schema of `{}` is a string, such as 'a INT, b STRING'.", binding.name()));
  }
  const auto text = schema.as<std::string_view>();
  const auto from_json = text.find('{') < text.find('"') ? type_from_json(text) : std::nullopt;
  Type type = from_json ? *from_json : parse_type(text);
  if (has_bounded_string(type)) {
    binding.refuse("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING",
                   "Only a table's column can be CHAR or VARCHAR. Use STRING.");
  }
  binding.consume(argument);
  return type;
}

void expect_text(const Binding& binding, std::size_t argument) {
  if (!binding.type(argument).is(Kind::null)) binding.expect_kind(argument, Kind::string);
}

std::string take_sample(Binding& binding) {
  const Cell sample = binding.expect_constant(0);
  if (sample.is_null()) {
    binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_NULL", fmt::format("`{}` needs a text, not NULL.", binding.name()));
  }
  binding.expect_kind(0, Kind::string);
  return std::string(sample.as<std::string_view>());
}

bool fails_fast(const Binding& binding, const FormatOptions& options) {
  if (options.mode() == ParseMode::drop_malformed) {
    binding.refuse("PARSE_MODE_UNSUPPORTED",
                   fmt::format("`{}` cannot drop a row. Its mode is PERMISSIVE or FAILFAST.", binding.name()));
  }
  return options.mode() == ParseMode::fail_fast;
}

NodePtr apply_writer(Binding& binding, Overload overload) {
  overload.kernel = [write = std::move(overload.kernel)](Call& call) {
    const MemoryTracker& tracker = call.context().tracker();
    tracker.require(expanded_size(call[0], tracker.limit()));
    return write(call);
  };
  return apply(binding, std::move(overload));
}

}  // namespace iskra::inline functions
