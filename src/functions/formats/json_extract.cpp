// Functions that look into JSON text without a schema.
#include <fmt/format.h>

#include "expr/generator.h"
#include "expr/scalar.h"
#include "formats/json/copy.h"
#include "formats/json/path.h"
#include "functions/formats/arguments.h"
#include "functions/string/text.h"
#include "vector/texts.h"

namespace iskra::inline functions {
namespace {

Vector find_in_rows(Call& call, const JsonPath& path) {
  JsonPath::Memory memory;
  auto* found = call.arena().allocate<std::string_view>(call.size());
  const Mask live = call.live();
  for (call.row = 0; call.row < call.size(); ++call.row) {
    if (call.row % 64 == 63) check_interrupt();
    const auto text = is_set(live, call.row) ? path.find(call.at(0).as<std::string_view>(), call.arena(), memory) : "";
    found[call.row] = valid_text(call.arena(), text.value_or(""));
    if (!text) call.give_null();
  }
  return text_vector(found, call.size());
}

NodePtr bind_get_json_object(Binding& binding) {
  expect_text(binding, 0);
  expect_text(binding, 1);
  if (const auto path = binding.constant<std::string_view>(1)) {
    binding.cast_argument(0, Kind::string);
    return binding.make(Kind::string, [path = JsonPath(*path)](Call& call) { return find_in_rows(call, path); });
  }
  return apply(binding, scalar([](Call& call, std::string_view json, std::string_view path) {
                 JsonPath::Memory memory;
                 return JsonPath(path).find(valid_text(call.arena(), json), call.arena(), memory);
               }));
}

std::optional<std::int32_t> array_length(std::string_view text) {
  JsonCursor json(text, {});
  const JsonToken array = json.value();
  if (array.kind() != JsonKind::array) return std::nullopt;
  std::int64_t length = 0;
  for (bool more = json.enter(array); more; more = json.advance(array), ++length) json.finish(json.value());
  return json.failed() ? std::nullopt : std::optional(checked_count(length));
}

/// Calls `visit(name, json)`, which takes the member's value. Returns whether the text starts with a whole object.
template <class Visit>
bool for_each_member(std::string_view text, Arena& arena, Visit visit) {
  JsonCursor json(valid_text(arena, text), {});
  const JsonToken object = json.value();
  if (object.kind() != JsonKind::object) return false;
  for (bool more = json.enter(object); more; more = json.advance(object)) visit(json.name().kept_text(arena), json);
  return !json.failed();
}

void append_keys(Call& call, Builder& out, std::string_view text) {
  const bool is_object = for_each_member(text, call.arena(), [&out](std::string_view name, JsonCursor& json) {
    out.elements().append(name);
    json.finish(json.value());
  });
  if (is_object) out.close();
}

/// An array of one struct, with the member that each further argument names.
void append_tuple(Call& call, Builder& out, std::optional<std::string_view> text) {
  Builder& tuple = out.elements();
  const Index row = tuple.size();
  const bool is_object = text && for_each_member(*text, call.arena(), [&](std::string_view name, JsonCursor& json) {
                           const JsonToken token = json.value();
                           if (token.kind() == JsonKind::null) return json.finish(token);
                           std::optional<std::string_view> value;
                           for (std::size_t i = 1; i < call.count(); ++i) {
                             if (call.at(i).is_null() || call.at(i).as<std::string_view>() != name) continue;
                             if (!value) value = json_as_text(call.arena(), json, token);
                             tuple.field(i - 1).truncate(row);
                             tuple.field(i - 1).append(*value);
                           }
                           if (!value) json.finish(token);
                         });
  if (!is_object) tuple.truncate(row);
  for (std::size_t i = 1; i < call.count(); ++i) {
    if (tuple.field(i - 1).size() == row) tuple.field(i - 1).append_null();
  }
  tuple.close();
  out.close();
}

NodePtr bind_json_tuple(Binding& binding) {
  Schema columns;
  for (std::size_t i = 0; i < binding.count(); ++i) {
    if (!binding.type(i).is(Kind::string)) {
      binding.refuse("DATATYPE_MISMATCH.NON_STRING_TYPE", "Every argument of `json_tuple` must be a STRING.");
    }
    if (i > 0) columns.push_back({fmt::format("c{}", i - 1), Kind::string});
  }
  const auto body = [](Call& call, Builder& out, std::optional<std::string_view> text) {
    append_tuple(call, out, text);
  };
  return make_generator(binding, apply(binding, scalar(body), Type::array(Type::structure(columns))));
}

}  // namespace

void define_json_extraction(FunctionRegistry& registry) {
  registry.define("get_json_object", "What a path finds in JSON text: `$`, then `.name`, `['name']`, `[0]` or `[*]`.")
      .parameters("json, path")
      .example(R"(get_json_object('{"pets": [{"name": "Rex"}, {"name": "Tom"}]}', '$.pets[1].name'))", "Tom")
      .example(R"(get_json_object('{"pets": [{"age": 3}, {"age": 9}]}', '$.pets[*].age'))", "[3,9]")
      .bind(bind_get_json_object);

  registry.define("json_array_length", "The number of elements in a JSON array; NULL for any other text.")
      .parameters("json")
      .example("json_array_length('[7, [8, 9], null]')", "3")
      .bind([](Binding& binding) {
        expect_text(binding, 0);
        return apply(binding, scalar([](std::string_view json) { return array_length(json); }));
      });

  registry.define("json_object_keys", "The names in a JSON object, in order; NULL for any other text.")
      .parameters("json")
      .example(R"(json_object_keys('{"city": "Oslo", "at": {"lat": 60}}'))", "[city, at]")
      .bind([](Binding& binding) {
        expect_text(binding, 0);
        const auto body = [](Call& call, Builder& out, std::string_view json) { append_keys(call, out, json); };
        return apply(binding, scalar(body), Type::array(Kind::string));
      });

  registry
      .define("json_tuple",
              "A row with a JSON object's member for each name, as text, in the columns c0, c1 and so on.")
      .parameters("json, name, names...")
      .example(R"(SELECT c1 || c0 FROM (SELECT json_tuple('{"unit": "kg", "mass": 12}', 'unit', 'mass')))", "12kg")
      .accepts_null()
      .bind(bind_json_tuple);
}

}  // namespace iskra::inline functions
