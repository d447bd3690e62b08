// The types of what VARIANT values hold.
#include <algorithm>

#include "expr/scalar.h"
#include "functions/aggregate/fold.h"
#include "types/coercion.h"
#include "vector/variant_cells.h"

namespace iskra::inline functions {
namespace {

Type merged(const Type& left, const Type& right);

/// The fields of both are in the order of their keys.
Type merged_objects(std::span<const Field> left, std::span<const Field> right) {
  Schema fields;
  for (const Field& field : right) {
    for (; !left.empty() && key_precedes(left.front().name, field.name); left = left.subspan(1)) {
      fields.push_back(left.front());
    }
    const bool is_shared = !left.empty() && left.front().name == field.name;
    fields.push_back({field.name, is_shared ? merged(left.front().type, field.type) : field.type});
    if (is_shared) left = left.subspan(1);
  }
  fields.append_range(left);
  return Type::structure(std::move(fields));
}

Type merged(const Type& left, const Type& right) {
  if (left == right || right.is(Kind::null)) return left;
  if (left.is(Kind::null)) return right;
  if (left.is_nested() || right.is_nested()) {
    if (!left.is(right.kind())) return Kind::variant;
    return left.is(Kind::array) ? Type::array(merged(left.element(), right.element()))
                                : merged_objects(left.fields(), right.fields());
  }
  return common_inferred_type(left, right).value_or(Kind::variant);
}

Type type_of(Variant value) {
  if (value.kind() == Kind::decimal) {
    const auto [digits, scale] = value.decimal();
    return Type::decimal(std::max(digit_count(digits), scale), scale);
  }
  if (value.kind() == Kind::array) {
    Type element;
    checked_loop(0, value.count(), [&](std::size_t i) { element = merged(element, type_of(value.part(i))); });
    return Type::array(std::move(element));
  }
  if (value.kind() != Kind::structure) return value.kind();
  Schema fields;
  for (std::size_t i = 0; i < value.count(); ++i) fields.push_back({std::string(value.key(i)), type_of(value.part(i))});
  return Type::structure(std::move(fields));
}

/// Spark says OBJECT for STRUCT here. A name in backticks may hold that word too.
std::string spelling_of(const Type& type) {
  std::string text = type.to_sql();
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    is_quoted = is_quoted != (text[at] == '`');
    if (!is_quoted && std::string_view(text).substr(at).starts_with("STRUCT<")) text.replace(at, 6, "OBJECT");
  }
  return text;
}

struct MergeTypes {
  using State = Type;

  static State start(Arena& /*arena*/) { return {}; }
  static void add(State& type, Cell value) { type = merged(type, type_of(variant_in(value))); }
  static void finish(const State& type, Builder& out) { out.append_text_copy(spelling_of(type)); }
};

}  // namespace

void define_variant_schemas(FunctionRegistry& registry) {
  registry.define("schema_of_variant", "The type of what a VARIANT holds. Elements with no common type are VARIANT.")
      .parameters("value")
      .example(R"(schema_of_variant(parse_json('{"sizes": [1, 2e0]}')))", "OBJECT<sizes: ARRAY<DOUBLE>>")
      .bind([](Binding& binding) {
        if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::variant);
        return apply(binding, scalar([](Cell value) { return spelling_of(type_of(variant_in(value))); }));
      });
  registry.define("schema_of_variant_agg", "The type that holds all of a group's VARIANT values.")
      .parameters("value")
      .example(R"(SELECT schema_of_variant_agg(parse_json(j)) FROM VALUES ('{"a": 1}'), ('{"b": ""}') t(j))",
               "OBJECT<a: BIGINT, b: STRING>")
      .bind([](Binding& binding) {
        if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::variant);
        return fold(binding, Kind::string, MergeTypes());
      });
}

}  // namespace iskra::inline functions
