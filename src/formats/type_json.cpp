#include "formats/type_json.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <simdjson.h>

#include "base/error.h"
#include "formats/json/writer.h"
#include "syntax/parse.h"
#include "types/kinds.h"

namespace iskra::inline formats {
namespace {

Type read_type(simdjson::dom::element json) {
  if (json.is_string()) return parse_type(json.get_string().value());
  const std::string_view kind = json["type"].get_string().value();
  if (kind == "array") return Type::array(read_type(json["elementType"].value()));
  if (kind == "map") return Type::map(read_type(json["keyType"].value()), read_type(json["valueType"].value()));
  const simdjson::dom::array listed = json["fields"].get_array().value();
  Schema fields;
  for (const simdjson::dom::element field : listed) {
    if (field["metadata"]["__COLLATIONS"].error() == simdjson::SUCCESS) throw not_implemented("collations");
    fields.push_back({std::string(field["name"].get_string().value()), read_type(field["type"].value())});
  }
  return Type::structure(std::move(fields));
}

}  // namespace

std::string type_to_json(const Type& type) {
  if (!type.is_nested()) {
    const std::string_view name = properties_of(type.kind()).json_name;
    return fmt::format(R"("{}")", name.empty() ? type.to_string() : name);
  }
  if (type.is(Kind::array)) {
    return fmt::format(R"({{"type":"array","elementType":{},"containsNull":true}})", type_to_json(type.element()));
  }
  if (type.is(Kind::map)) {
    return fmt::format(R"({{"type":"map","keyType":{},"valueType":{},"valueContainsNull":true}})",
                       type_to_json(type.key()), type_to_json(type.value()));
  }
  std::string fields;
  for (const Field& field : type.fields()) {
    append_json_string(fields += fields.empty() ? R"({"name":)" : R"(,{"name":)", field.name);
    fields += fmt::format(R"(,"type":{},"nullable":true,"metadata":{{}}}})", type_to_json(field.type));
  }
  return fmt::format(R"({{"type":"struct","fields":[{}]}})", fields);
}

std::optional<Type> type_from_json(std::string_view text) {
  simdjson::dom::parser parser;
  try {
    if (parser.allocate(text.size(), Limits().nesting) != simdjson::SUCCESS) return std::nullopt;
    return read_type(parser.parse(text.data(), text.size()).value());
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

std::vector<std::string> split_struct_json(std::string_view text) {
  simdjson::dom::parser parser;
  simdjson::dom::array listed;
  if (parser.parse(text.data(), text.size())["fields"].get(listed) != simdjson::SUCCESS) return {};
  std::vector<std::string> fields;
  for (const simdjson::dom::element field : listed) {
    fields.push_back(fmt::format(R"({{"type":"struct","fields":[{}]}})", simdjson::minify(field)));
  }
  return fields;
}

}  // namespace iskra::inline formats
