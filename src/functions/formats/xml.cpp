// XML text to and from typed values.
#include <fmt/format.h>

#include "base/names.h"
#include "base/scratch_text.h"
#include "expr/scalar.h"
#include "formats/xml/inference.h"
#include "formats/xml/reader.h"
#include "formats/xml/writer.h"
#include "functions/formats/arguments.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

constexpr std::string_view malformed = "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION";

bool is_record(const Type& type) { return type.is(Kind::structure) || type.is(Kind::variant); }

NodePtr bind_from_xml(Binding& binding) {
  const FormatOptions options = take_options(binding, 2, check_xml_options);
  const Type type = take_schema(binding, 1);
  if (!is_record(type)) {
    binding.refuse("DATATYPE_MISMATCH.INVALID_XML_SCHEMA",
                   fmt::format("`from_xml` gives a STRUCT or a VARIANT, not {}.", type.to_sql()));
  }
  expect_text(binding, 0);
  const auto reader = std::make_shared<const XmlReader>(type, options, binding.settings());
  // A VARIANT has no field for a malformed record, and Spark fails.
  const bool is_strict = fails_fast(binding, options) || type.is(Kind::variant);
  const auto body = [reader, is_strict](Call& call, Builder& out, std::string_view text) {
    const auto fault = reader->read(out, valid_text(call.arena(), text));
    if (fault && is_strict) call.fail_always(malformed, "The XML {} is malformed: {}.", excerpt(text), *fault);
  };
  return apply(binding, scalar(body), type);
}

NodePtr bind_to_xml(Binding& binding) {
  const auto writer =
      std::make_shared<const XmlWriter>(take_options(binding, 1, check_xml_options), binding.settings());
  if (!is_record(binding.type(0)) && !binding.type(0).is(Kind::null)) binding.refuse_type(0, "a STRUCT or a VARIANT");
  return apply_writer(binding, scalar([writer](Call& call, Cell value) -> std::optional<std::string_view> {
                        const ScratchText text;
                        try {
                          writer->append(*text, value, call.type(0));
                        } catch (const Error& error) {
                          if (stops_the_query(error)) throw;
                          return call.fail(error.condition(), "{}", error.message());
                        }
                        return call.arena().keep(*text);
                      }));
}

NodePtr bind_schema_of_xml(Binding& binding) {
  const FormatOptions options = take_options(binding, 1, check_xml_options);
  const std::string sample = take_sample(binding);
  const bool is_strict = fails_fast(binding, options);
  XmlInference inference(options, binding.settings());
  if (const auto fault = inference.add(sample); fault && is_strict) {
    binding.refuse(malformed, fmt::format("The XML {} is malformed: {}.", excerpt(sample), *fault));
  }
  return make_literal<std::string_view>(inference.type().to_sql());
}

}  // namespace

void define_xml_conversions(FunctionRegistry& registry) {
  registry
      .define("from_xml", "Reads XML text as a struct or a VARIANT. `_name` is an attribute, and `_VALUE` the text.")
      .parameters("xml, schema, options?")
      .example(R"(from_xml('<box id="7"><size>4</size><size>5</size></box>', '_id INT, size ARRAY<INT>'))",
               "{7, [4, 5]}")
      .bind(bind_from_xml);
  registry.define("to_xml", "A struct or a VARIANT as XML text. NULL fields are left out.")
      .parameters("value, options?")
      .example("to_xml(named_struct('_id', 7, '_VALUE', 4), map('rowTag', 'size'))", R"(<size id="7">4</size>)")
      .bind(bind_to_xml);
  registry.define("schema_of_xml", "The type of a constant XML text, in the form that from_xml takes.")
      .parameters("xml, options?")
      .example(R"(schema_of_xml('<box id="7"><size>4.5</size></box>'))", "STRUCT<_id: BIGINT, size: DOUBLE>")
      .bind(bind_schema_of_xml);
}

}  // namespace iskra::inline functions
