#include "formats/json/inference.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <limits>

#include "base/names.h"
#include "formats/append.h"

namespace iskra::inline formats {

JsonInference::JsonInference(const FormatOptions& options, const Settings& settings, bool lossless)
    : times_(options, settings),
      lossless_(lossless),
      primitives_as_text_(options.flag("primitivesAsString", false)),
      prefers_decimal_(options.flag("prefersDecimal", false)),
      infers_timestamps_(options.flag("inferTimestamp", false)),
      drops_nulls_(options.flag("dropFieldIfAllNull", false)) {}

void JsonInference::add(Guess& guess, JsonCursor& json, int depth) {
  const JsonToken token = json.value();
  if (guess.kind == Kind::string) return json.finish(token);
  const Kind kind = token.kind() == JsonKind::object  ? Kind::structure
                    : token.kind() == JsonKind::array ? Kind::array
                                                      : add_scalar(guess.number, token);
  if (kind == Kind::null) return;
  guess.kind = guess.kind == Kind::null || guess.kind == kind ? kind : Kind::string;
  if (token.opens() && guess.kind == kind) return add_contents(guess, json, token, depth);
  json.finish(token);
}

void JsonInference::add_contents(Guess& guess, JsonCursor& json, JsonToken opened, int depth) {
  if (depth >= Limits().nesting) {
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("JSON nested over {} deep has no SQL type.", Limits().nesting));
  }
  if (guess.kind == Kind::array) guess.children.resize(1);
  std::size_t likely = 0;
  for (bool more = json.enter(opened); more; more = json.advance(opened)) {
    const JsonToken name = guess.kind == Kind::array ? JsonToken() : json.name();
    if (json.failed()) return;
    const std::size_t position = guess.kind == Kind::array ? 0 : position_of(guess, name.text(scratch_), likely);
    add(guess.children[position], json, depth + 1);
    likely = position + 1;
  }
}

Kind JsonInference::add_scalar(NumberGuess& number, JsonToken token) {
  // Spark takes an empty string for a missing value of any type, and then cannot read it as one.
  if (token.kind() <= JsonKind::null || (token.raw().empty() && !lossless_)) return Kind::null;
  if (token.kind() == JsonKind::string) {
    const bool may_be_number = lossless_ && token.raw().size() >= 3 && names_non_number(token.raw());
    if (may_be_number && number.add_exactly(token.raw())) return Kind::float64;
    if (prefers_decimal_ && number.add_decimal(token.raw())) return Kind::float64;
    return infers_timestamps_ && times_.timestamp(token.text(scratch_), false) ? Kind::timestamp : Kind::string;
  }
  if (primitives_as_text_) return Kind::string;
  if (token.kind() == JsonKind::boolean) return Kind::boolean;
  if (token.kind() == JsonKind::real && prefers_decimal_ && number.add_decimal(token.raw())) return Kind::float64;
  if (lossless_) {
    number.add_exactly(token.raw());
  } else if (token.kind() == JsonKind::integer) {
    parse_bare_integer(token.raw()) ? number.add_long() : number.add_integer(token.raw());
  } else {
    number.add_double();
  }
  return Kind::float64;
}

std::size_t JsonInference::position_of(Guess& object, std::string_view name, std::size_t likely) {
  if (likely < object.children.size() && object.children[likely].name == name) return likely;
  if (const auto found = object.positions.find(name); found != object.positions.end()) return found->second;
  if (++fields_ > std::numeric_limits<std::uint16_t>::max()) {
    throw Error(
        "LIMIT_EXCEEDED.FIELDS",
        fmt::format("The JSON has too many different names for a struct, such as {} in `{}`. State a schema that "
                    "makes that object a MAP.",
                    excerpt(name), object.name));
  }
  object.children.push_back({std::string(name)});
  return object.positions[std::string(name)] = object.children.size() - 1;
}

std::optional<Type> JsonInference::type_of(const Guess& guess) const {
  if (guess.kind == Kind::null) return drops_nulls_ ? std::nullopt : std::optional<Type>(Kind::string);
  if (guess.kind == Kind::float64) return guess.number.type().is(Kind::int32) ? Kind::int64 : guess.number.type();
  if (guess.kind != Kind::array && guess.kind != Kind::structure) return guess.kind;
  Schema fields;
  for (const Guess& child : guess.children) {
    if (auto type = type_of(child)) fields.push_back({child.name, std::move(*type)});
  }
  if (fields.empty()) {
    const bool is_kept = lossless_ && &guess != &root_ && !drops_nulls_;
    return is_kept ? std::optional(Type::map(Kind::string, Kind::string)) : std::nullopt;
  }
  if (guess.kind == Kind::array) return Type::array(fields[0].type);
  if (!lossless_) std::ranges::sort(fields, {}, &Field::name);
  return Type::structure(std::move(fields));
}

Type JsonInference::type() const {
  if (auto type = type_of(root_)) return *type;
  if (root_.kind == Kind::structure) return Type::structure({});
  const bool holds_objects = root_.kind == Kind::array && root_.children[0].kind == Kind::structure;
  return holds_objects ? Type::array(Type::structure({})) : Kind::string;
}

}  // namespace iskra::inline formats
