// Making VARIANT values, and taking them apart.
#include <fmt/format.h>

#include <charconv>

#include "base/names.h"
#include "expr/generator.h"
#include "formats/json/to_variant.h"
#include "functions/cast/variants.h"
#include "functions/formats/arguments.h"
#include "functions/string/text.h"
#include "types/coercion.h"

namespace iskra::inline functions {
namespace {

void expect_variant(Binding& binding) {
  if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::variant);
  binding.cast_argument(0, Kind::variant);
}

NodePtr bind_parse_json(Binding& binding) {
  expect_text(binding, 0);
  return apply(binding, with_variant_builder([](VariantBuilder& builder) {
                 return [&builder](Call& call, std::string_view text) -> std::optional<std::string_view> {
                   const std::string_view expected = parse_variant(builder, valid_text(call.arena(), text));
                   if (expected.empty()) return builder.finish();
                   builder.clear();
                   return call.fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                                    "The JSON {} is malformed: expected {}. `try_parse_json` gives NULL instead.",
                                    excerpt(text), expected);
                 };
               }));
}

NodePtr bind_to_variant_object(Binding& binding) {
  const Type& type = binding.type(0);
  if (!type.is_nested() || !variant_holds(type)) {
    binding.refuse("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
                   fmt::format("`to_variant_object` takes a struct, an array or a map with STRING keys, of types that "
                               "a VARIANT holds, and not {}.",
                               type.to_sql()));
  }
  return apply(binding, variant_maker());
}

/// `$`, and then `.key`, `['key']`, `["key"]` or `[position]` for each step.
class Path {
 public:
  static std::optional<Path> read(std::string_view text) {
    if (!text.starts_with('$')) return std::nullopt;
    Path path;
    for (text.remove_prefix(1); !text.empty();) {
      if (!path.take_step(text)) return std::nullopt;
    }
    return path;
  }

  /// Moves the view along the path, or gives false where that leads nowhere.
  [[nodiscard]] bool follow(Variant& value) const {
    return std::ranges::all_of(steps_, [&value](const Step& step) {
      return step.position ? value.enter_element(*step.position) : value.enter_member(step.key);
    });
  }

 private:
  struct Step {
    std::string key;
    std::optional<std::uint32_t> position;
  };

  bool take_step(std::string_view& text) {
    if (text.starts_with('.')) {
      const std::string_view key = text.substr(1, text.find_first_of(".[", 1) - 1);
      steps_.push_back({std::string(key)});
      text.remove_prefix(1 + key.size());
      return !key.empty();
    }
    if (!text.starts_with('[') || text.size() < 3) return false;
    std::size_t end = 0;
    if (text[1] == '\'' || text[1] == '"') {
      end = std::min(text.find(text[1], 2), text.size() - 1) + 1;
      steps_.push_back({std::string(text.substr(2, end - 3))});
    } else {
      std::uint32_t position = 0;
      const auto [stop, error] = std::from_chars(&text[1], text.data() + text.size(), position);
      if (error != std::errc() || !std::in_range<std::int32_t>(position)) return false;
      end = static_cast<std::size_t>(stop - text.data());
      steps_.push_back({"", position});
    }
    if (!text.substr(end).starts_with(']')) return false;
    text.remove_prefix(end + 1);
    return true;
  }

  std::vector<Step> steps_;
};

NodePtr bind_path(Binding& binding) {
  expect_variant(binding);
  expect_text(binding, 1);
  const auto written = binding.constant<std::string_view>(1);
  const auto follow = [constant = written ? Path::read(*written) : std::nullopt](VariantBuilder& builder) {
    return [&](Call& call, Cell value, std::string_view text) -> std::optional<std::string_view> {
      const auto part_at = [&](const Path& path) {
        Variant part = variant_in(value);
        return path.follow(part) ? std::optional(builder.extract(part)) : std::nullopt;
      };
      if (constant) return part_at(*constant);
      if (const std::optional<Path> own = Path::read(text)) return part_at(*own);
      return call.fail_always("INVALID_VARIANT_GET_PATH", "{} is no path. One looks like $.items[0]['unit price'].",
                              excerpt(text));
    };
  };
  return apply(binding, with_variant_builder(follow));
}

Function::Bind bind_variant_get(CastStyle style) {
  return [style](Binding& binding) {
    const Type type = binding.count() > 2 ? take_schema(binding, 2) : Kind::variant;
    binding.display = fmt::format("{}({})", binding.name(), binding.displayed_arguments());
    return binding.cast(binding.call(":", {binding[0], binding[1]}), type, style);
  };
}

NodePtr bind_is_null(Binding& binding) {
  expect_variant(binding);
  return apply(binding,
               scalar([](std::optional<Cell> value) { return value && variant_in(*value).kind() == Kind::null; }));
}

Function::Bind bind_explode(bool outer) {
  return [outer](Binding& binding) {
    expect_variant(binding);
    const auto explode = [](VariantBuilder& builder) {
      return [&builder](Call&, Builder& out, Cell cell) {
        const Variant value = variant_in(cell);
        Builder& rows = out.elements();
        for (std::size_t i = 0; value.has_parts() && i < value.count(); ++i) {
          rows.field(0).append(static_cast<std::int32_t>(i));
          value.kind() == Kind::array ? rows.field(1).append_null() : rows.field(1).append(value.key(i));
          rows.field(2).append(builder.extract(value.part(i)));
          rows.close();
        }
        out.close();
      };
    };
    const Type row = Type::structure({{"pos", Kind::int32}, {"key", Kind::string}, {"value", Kind::variant}});
    return make_generator(binding, apply(binding, with_variant_builder(explode, Type::array(row))), outer);
  };
}

}  // namespace

void define_variants(FunctionRegistry& registry) {
  registry.define("parse_json", "JSON text as a VARIANT. An object may have each key only once.")
      .parameters("json")
      .example(R"(parse_json('{"size": 1.50, "id": 7}'))", R"({"id":7,"size":1.5})")
      .bind(bind_parse_json);
  registry.define("try_parse_json", "As `parse_json`, but NULL for a text that is not JSON.")
      .parameters("json")
      .example("try_parse_json('[1,')", "NULL")
      .lenient()
      .bind(bind_parse_json);
  registry.define("to_variant_object", "A struct, a map or an array as a VARIANT. Structs and maps become objects.")
      .parameters("value")
      .example("to_variant_object(map('sizes', array(1, 2)))", R"({"sizes":[1,2]})")
      .bind(bind_to_variant_object);

  registry.define(":", "`value:key.key[position]`: a part of a VARIANT, or NULL where there is none. Keys heed case.")
      .parameters("value, path")
      .display("variant_get({*})")
      .example(R"(parse_json('{"sizes": [4, 5]}'):sizes[1]::int)", "5")
      .bind([](Binding& binding) {
        if (!binding.type(0).is(Kind::string)) return bind_path(binding);
        if (binding.settings().dialect == Dialect::databricks)
          return binding.call("get_json_object", {binding[0], binding[1]});
        binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                       "A `:` path takes a VARIANT. For a JSON string, use `parse_json` or --dialect databricks.");
      });
  registry
      .define("variant_get", "The part of a VARIANT at a path such as `$.sizes[0]`, cast to a type if one is given.")
      .parameters("value, path, type?")
      .example(R"(variant_get(parse_json('{"sizes": [4, "5"]}'), '$.sizes', 'array<int>'))", "[4, 5]")
      .bind(bind_variant_get(CastStyle::strict));
  registry.define("try_variant_get", "As `variant_get`, but NULL for whatever cannot be cast.")
      .parameters("value, path, type?")
      .example(R"(try_variant_get(parse_json('[4, "many"]'), '$', 'array<int>'))", "[4, NULL]")
      .bind(bind_variant_get(CastStyle::attempt));
  registry.define("is_variant_null", "Whether a VARIANT holds JSON's null, which is not SQL's NULL.")
      .parameters("value")
      .example(R"(is_variant_null(parse_json('{"note": null}'):note))", "true")
      .bind(bind_is_null);

  registry.define("variant_explode", "In FROM: a row (`pos`, `key`, `value`) for each element or member of a VARIANT.")
      .parameters("input")
      .takes_names()
      .example(R"(SELECT key FROM variant_explode(parse_json('{"b": 1, "a": 2}')))", "a; b")
      .bind(bind_explode(false));
  registry.define("variant_explode_outer", "As `variant_explode`, but a value without parts gives one row of NULLs.")
      .parameters("input")
      .takes_names()
      .example("SELECT pos FROM variant_explode_outer(parse_json('7'))", "NULL")
      .bind(bind_explode(true));
}

}  // namespace iskra::inline functions
