// Schemas, USE, DROP, and the statements that only check a table.
#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "session/statement.h"

namespace iskra::inline session {

ObjectName Statement::place_for(const ast::Name& name, ast::Lifetime lifetime) const {
  if (lifetime == ast::Lifetime::lasting) {
    ObjectName place = lasting_name(name, catalog_.settings);
    catalog_.expect_schema(place.parent());
    return place;
  }
  if (name.parts.size() > 1)
    throw Error("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary object lies in no schema.", span_);
  return {"", std::string(lifetime == ast::Lifetime::global ? global_schema : ""),
          catalog_.settings.name_key(name.parts[0])};
}

Stream Statement::operator()(const ast::CreateSchema& create) {
  if (create.is_catalog) {
    if (catalog_.settings.dialect == Dialect::databricks) return nullptr;
    throw Error("PARSE_SYNTAX_ERROR", "CREATE CATALOG needs --dialect databricks.", span_);
  }
  const ObjectName schema = schema_name(create.name, catalog_.settings);
  if (schema.schema == global_schema)
    throw Error("RESERVED_DATABASE_NAME", "`global_temp` holds the global temporary views.");
  may_create(catalog_.has_schema(schema), create.if_not_exists ? ast::IfExists::keep : ast::IfExists::fail,
             "SCHEMA_ALREADY_EXISTS", schema);
  catalog_.schemas.insert(schema);
  return nullptr;
}

Stream Statement::operator()(const ast::AlterSchema& alter) {
  catalog_.expect_schema(schema_name(alter.name, catalog_.settings));
  return nullptr;
}

Stream Statement::operator()(const ast::Use& use) {
  ast::Name name = use.name;
  if (use.is_catalog || (name.parts.size() == 1 && same_name(name.parts[0], default_catalog)))
    name.parts.emplace_back("default");
  const ObjectName schema = schema_name(name, catalog_.settings);
  catalog_.expect_schema(schema);
  catalog_.settings.current_catalog = schema.catalog;
  catalog_.settings.current_schema = schema.schema;
  return nullptr;
}

void Statement::drop_schema(const ast::Drop& drop) {
  const ObjectName schema = schema_name(drop.name, catalog_.settings);
  if (schema.schema == "default")
    throw Error("UNSUPPORTED_FEATURE.DROP_DATABASE", "The schema `default` cannot be dropped.");
  if (!drop.if_exists) catalog_.expect_schema(schema);
  const auto is_inside = [&](const auto& entry) { return entry.first.parent() == schema; };
  if (!drop.cascades &&
      (std::ranges::any_of(catalog_.relations, is_inside) || std::ranges::any_of(catalog_.sql_functions, is_inside))) {
    throw Error("SCHEMA_NOT_EMPTY",
                fmt::format("`{}` is not empty. Add CASCADE to drop what it holds.", schema.text()));
  }
  std::erase_if(catalog_.relations, is_inside);
  std::erase_if(catalog_.sql_functions, is_inside);
  catalog_.schemas.erase(schema);
}

void Statement::drop_function(const ast::Drop& drop) {
  ObjectName place =
      drop.is_temporary ? place_for(drop.name, ast::Lifetime::session) : lasting_name(drop.name, catalog_.settings);
  place.name = ascii_lower(place.name);
  if (catalog_.sql_functions.erase(place) != 0 || drop.if_exists) return;
  throw Error("ROUTINE_NOT_FOUND",
              fmt::format("There is no {} function `{}`.", drop.is_temporary ? "temporary" : "lasting", place.text()));
}

Stream Statement::operator()(const ast::Drop& drop) {
  using Object = ast::Drop::Object;
  if (drop.object == Object::schema) {
    drop_schema(drop);
  } else if (drop.object == Object::function) {
    drop_function(drop);
  } else if (drop.object == Object::variable) {
    const std::string key = variable_key(drop.name);
    if (catalog_.variables.erase(key) == 0 && !drop.if_exists)
      throw Error("VARIABLE_NOT_FOUND", fmt::format("There is no variable `{}`.", key));
  } else if (!drop.if_exists || query_.binder().find_relation(drop.name) != nullptr) {
    const Catalog::Entry& entry = relation(drop.name);
    const ObjectName place = entry.first;
    const bool is_view = std::holds_alternative<View>(entry.second);
    if (!place.is_temporary() && is_view != (drop.object == Object::view)) {
      throw Error("WRONG_COMMAND_FOR_OBJECT_TYPE",
                  fmt::format("Write DROP {} for `{}`.", is_view ? "VIEW" : "TABLE", place.text()));
    }
    catalog_.relations.erase(place);
  }
  return nullptr;
}

Stream Statement::operator()(const ast::Maintain& maintain) {
  if (maintain.if_exists) return nullptr;
  relation(maintain.table);
  if (maintain.needs_delta) expect_transactional(table(maintain.table), "OPTIMIZE and VACUUM");
  if (maintain.needs_partitions) expect_partitioned(table(maintain.table), "NOT_A_PARTITIONED_TABLE");
  const TableEntry described{.columns = columns_of(maintain.table)};
  for (const std::string& column : maintain.columns) std::ignore = position_of(described, column);
  return nullptr;
}

}  // namespace iskra::inline session
