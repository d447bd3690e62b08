#include "catalog/catalog.h"

#include <fmt/format.h>

#include <set>

#include "base/names.h"

namespace iskra::inline catalog {
namespace {

std::vector<std::string> keys_of(const auto& first, const auto& second) {
  std::set<std::string> names;
  for (const auto& entry : first) names.insert(entry.first);
  for (const auto& entry : second) names.insert(entry.first);
  return {names.begin(), names.end()};
}

}  // namespace

void Catalog::add_table(std::string_view name, StoredTable table) {
  const std::string key = ascii_lower(name);
  tables.insert_or_assign(key, std::make_shared<const StoredTable>(std::move(table)));
  views.erase(key);
}

std::vector<std::string> Catalog::function_names() const { return keys_of(functions, sql_functions); }

std::vector<std::string> Catalog::relation_names() const { return keys_of(tables, views); }

Error Catalog::missing_relation(std::string_view name) const {
  return {"TABLE_OR_VIEW_NOT_FOUND",
          fmt::format("There is no table or view `{}`.{}", name, suggestion(name, relation_names()))};
}

}  // namespace iskra::inline catalog
