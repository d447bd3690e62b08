#include "formats/type_json.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <simdjson.h>

#include "formats/json/writer.h"
#include "syntax/parse.h"
#include "types/kinds.h"

namespace iskra::inline formats {
namespace {

/// A field lists the collations of its strings apart from its type, each by a path such as `tags.element`.
using Collations = simdjson::simdjson_result<simdjson::dom::element>;

Type read_type(simdjson::dom::element json, const Collations& collations, const std::string& path) {
  if (std::string_view name; collations[path].get(name) == simdjson::SUCCESS) {
    return Type::collated_string(name.substr(name.find('.') + 1));
  }
  if (json.is_string()) return parse_type(json.get_string().value());
  const auto part = [&](const std::string& name) {
    return read_type(json[name + "Type"].value(), collations, path + '.' + name);
  };
  const std::string_view kind = json["type"].get_string().value();
  if (kind == "array") return Type::array(part("element"));
  if (kind == "map") return Type::map(part("key"), part("value"));
  const simdjson::dom::array listed = json["fields"].get_array().value();
  Schema fields;
  for (const simdjson::dom::element field : listed) {
    const std::string name(field["name"].get_string().value());
    fields.push_back({name, read_type(field["type"].value(), field["metadata"]["__COLLATIONS"], name)});
  }
  return Type::structure(std::move(fields));
}

void list_collations(std::string& out, const Type& type, const std::string& path) {
  if (type.is(Kind::array)) list_collations(out, type.element(), path + ".element");
  if (type.is(Kind::map)) list_collations(out, type.key(), path + ".key");
  if (type.is(Kind::map)) list_collations(out, type.value(), path + ".value");
  if (!type.is(Kind::string) || !type.has_collation()) return;
  append_json_string(out += out.empty() ? "" : ",", path);
  out += fmt::format(R"(:"{}.{}")", type.collation().starts_with("UTF8_") ? "spark" : "icu", type.collation());
}

}  // namespace

std::string type_to_json(const Type& type) {
  if (type.is(Kind::string) && type.has_collation()) return R"("string")";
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
    std::string collations;
    list_collations(collations, field.type, field.name);
    fields += fmt::format(R"(,"type":{},"nullable":true,"metadata":{{{}}}}})", type_to_json(field.type),
                          collations.empty() ? "" : fmt::format(R"("__COLLATIONS":{{{}}})", collations));
  }
  return fmt::format(R"({{"type":"struct","fields":[{}]}})", fields);
}

std::optional<Type> type_from_json(std::string_view text) {
  simdjson::dom::parser parser;
  try {
    if (parser.allocate(text.size(), Limits().nesting) != simdjson::SUCCESS) return std::nullopt;
    return read_type(parser.parse(text.data(), text.size()).value(), simdjson::NO_SUCH_FIELD, "");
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
