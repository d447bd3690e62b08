#include "catalog/object_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iskra/error.h>

namespace iskra::inline catalog {

std::vector<std::string> ObjectName::parts() const {
  std::vector<std::string> all = {catalog, schema, name};
  std::erase(all, "");
  return all;
}

std::string ObjectName::text() const {
  if (catalog != default_catalog) return fmt::format("{}", fmt::join(parts(), "."));
  return schema == "default" && !name.empty() ? name : ObjectName{"", schema, name}.text();
}

std::optional<ObjectName> temporary_name(const ast::Name& name, const Settings& settings) {
  const bool is_global = name.parts.size() == 2 && same_name(name.parts[0], global_schema);
  if (name.parts.size() > 1 && !is_global) return std::nullopt;
  return ObjectName{"", std::string(is_global ? global_schema : ""), settings.name_key(name.parts.back())};
}

ObjectName schema_name(const ast::Name& name, const Settings& settings) {
  const std::vector<std::string>& parts = name.parts;
  if (parts.empty()) return {settings.current_catalog, settings.current_schema};
  const std::string catalog = parts.size() == 1 ? settings.current_catalog : ascii_lower(parts[0]);
  if (parts.size() > 2 || (catalog != default_catalog && settings.dialect == Dialect::spark)) {
    throw Error("REQUIRES_SINGLE_PART_NAMESPACE",
                fmt::format("`{}` is no schema of spark_catalog.{}", fmt::join(parts, "."),
                            parts.size() > 2 ? "" : " Other catalogs need --dialect databricks."));
  }
  return {catalog, settings.name_key(parts.back())};
}

ObjectName lasting_name(const ast::Name& name, const Settings& settings) {
  ObjectName result = schema_name({{name.parts.begin(), name.parts.end() - 1}}, settings);
  result.name = settings.name_key(name.parts.back());
  return result;
}

}  // namespace iskra::inline catalog
