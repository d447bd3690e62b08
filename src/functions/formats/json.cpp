// JSON text to and from typed values.
#include <fmt/format.h>

#include "base/names.h"
#include "base/scratch_text.h"
#include "expr/scalar.h"
#include "formats/json/inference.h"
#include "formats/json/reader.h"
#include "formats/json/writer.h"
#include "functions/formats/arguments.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

void expect_nested(const Binding& binding, const Type& type) {
  if (type.is_nested() || type.is(Kind::variant)) return;
  binding.refuse(
      "DATATYPE_MISMATCH.INVALID_JSON_SCHEMA",
      fmt::format("`{}` works on a STRUCT, an ARRAY, a MAP or a VARIANT, not on {}.", binding.name(), type.to_sql()));
}

NodePtr bind_from_json(Binding& binding) {
  const FormatOptions options = take_options(binding, 2, check_json_options);
  const Type type = take_schema(binding, 1);
  expect_nested(binding, type);
  expect_text(binding, 0);
  if (type.is(Kind::map)) binding.display = "entries";
  const auto reader = std::make_shared<const JsonReader>(type, options, binding.settings(), false);
  const auto body = [reader, is_strict = fails_fast(binding, options)](Call& call, Builder& out,
                                                                       std::string_view text) {
    text = valid_text(call.arena(), text);
    JsonCursor json(text, reader->dialect());
    if (json.at_end() && !json.failed()) return;
    const auto fault = reader->read(out, json, text);
    if (!fault || !is_strict) return;
    call.fail_always("MALFORMED_RECORD_IN_PARSING", "The JSON {} is malformed: {}.", excerpt(text), fault->message);
  };
  return apply(binding, scalar(body), type);
}

NodePtr bind_to_json(Binding& binding) {
  const auto writer =
      std::make_shared<const JsonWriter>(take_options(binding, 1, check_json_options), binding.settings());
  if (!binding.type(0).is(Kind::null)) expect_nested(binding, binding.type(0));
  if (binding.type(0).contains(Kind::time)) binding.refuse("UNSUPPORTED_DATATYPE", "Spark writes no TIME as JSON.");
  return apply_writer(binding, scalar([writer](Call& call, Cell value) {
                        const ScratchText text;
                        writer->append(*text, value, call.type(0));
                        return call.arena().keep(*text);
                      }));
}

NodePtr bind_schema_of_json(Binding& binding) {
  const FormatOptions options = take_options(binding, 1, check_json_options);
  const std::string sample = take_sample(binding);
  JsonInference inference(options, binding.settings(), false);
  JsonCursor json(sample, JsonDialect::of(options));
  if (!json.at_end()) inference.add(json);
  if (json.failed()) {
    binding.refuse("MALFORMED_RECORD_IN_PARSING",
                   fmt::format("The JSON {} is malformed: expected {} at character {}.", excerpt(sample),
                               json.expected(), json.position() - sample.data() + 1));
  }
  return make_literal<std::string_view>(inference.type().to_sql());
}

}  // namespace

void define_json_conversions(FunctionRegistry& registry) {
  registry.define("from_json", "Reads JSON text as a struct, an array or a map. A field that does not fit is NULL.")
      .parameters("json, schema, options?")
      .example(R"(from_json('{"id": 7, "tags": ["new"]}', 'id INT, tags ARRAY<STRING>'))", "{7, [new]}")
      .example(R"(from_json('{"on": "3.5.2024"}', 'on DATE', map('dateFormat', 'd.M.y')).on)", "2024-05-03")
      .bind(bind_from_json);

  registry.define("to_json", "A struct, an array or a map as JSON text. A struct's NULL fields are left out.")
      .parameters("value, options?")
      .example("to_json(named_struct('id', 7, 'tags', array('new'), 'note', NULL))", R"({"id":7,"tags":["new"]})")
      .bind(bind_to_json);

  registry.define("schema_of_json", "The type of a constant JSON text, in the form that from_json takes.")
      .parameters("json, options?")
      .example(R"(schema_of_json('{"sizes": [1, 2.5], "id": 7}'))", "STRUCT<id: BIGINT, sizes: ARRAY<DOUBLE>>")
      .bind(bind_schema_of_json);
}

}  // namespace iskra::inline functions
