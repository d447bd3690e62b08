#include "catalog/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/names.h"

namespace iskra::inline catalog {

ast::Name split_name(std::string_view name) {
  ast::Name result{{""}};
  bool is_quoted = false;
  for (const char c : name) {
    if (c == '`') {
      is_quoted = !is_quoted;
    } else if (c == '.' && !is_quoted) {
      result.parts.emplace_back();
    } else {
      result.parts.back() += c;
    }
  }
  return result;
}

void Catalog::add_table(std::string_view name, StoredTable table) {
  const ast::Name written = split_name(name);
  const ObjectName place = lasting_name(written, settings);
  TableEntry entry;
  for (const Field& field : table.schema) entry.columns.push_back({field});
  entry.rows = std::make_shared<const StoredTable>(std::move(table));
  schemas.insert(place.parent());
  relations.insert_or_assign(place, std::move(entry));
  if (const auto view = temporary_name(written, settings)) relations.erase(*view);
}

std::vector<std::string> Catalog::function_names() const {
  std::set<std::string> names;
  for (const auto& entry : functions) names.insert(entry.first);
  for (const auto& entry : sql_functions) names.insert(entry.first.text());
  return {names.begin(), names.end()};
}

std::vector<std::string> Catalog::relation_names() const {
  std::set<std::string> names;
  for (const Entry& entry : relations) names.insert(entry.first.text());
  return {names.begin(), names.end()};
}

Error Catalog::missing_relation(const ast::Name& name) const {
  const std::string written = fmt::format("{}", fmt::join(name.parts, "."));
  std::string hint = suggestion(written, relation_names());
  for (const auto& [place, relation] : relations) {
    if (same_name(place.name, name.parts.back()))
      hint = fmt::format(" Did you mean `{}`?", fmt::join(place.parts(), "."));
  }
  return {"TABLE_OR_VIEW_NOT_FOUND", fmt::format("There is no table or view `{}`.{}", written, hint)};
}

std::filesystem::path Catalog::locate(const std::filesystem::path& path) const {
  std::error_code ignored;
  return !first_folder.empty() && std::filesystem::exists(first_folder / path, ignored) ? first_folder / path : path;
}

void Catalog::expect_schema(const ObjectName& schema) const {
  if (!has_schema(schema)) throw Error("SCHEMA_NOT_FOUND", fmt::format("There is no schema `{}`.", schema.text()));
}

}  // namespace iskra::inline catalog
