// The full names of tables, views and functions.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "syntax/expression.h"
#include "types/settings.h"

namespace iskra::inline catalog {

inline constexpr std::string_view default_catalog = "spark_catalog";
inline constexpr std::string_view global_schema = "global_temp";

/// Each part is a key of the catalog. A temporary object has no catalog, and no schema unless it is global. A schema's
/// own name lacks the last part.
struct ObjectName {
  std::string catalog;
  std::string schema;
  std::string name;

  [[nodiscard]] bool is_temporary() const { return catalog.empty(); }
  [[nodiscard]] ObjectName parent() const { return {catalog, schema}; }
  [[nodiscard]] std::vector<std::string> parts() const;
  /// Without the default catalog and schema.
  [[nodiscard]] std::string text() const;
  auto operator<=>(const ObjectName&) const = default;
};

/// Nothing where no temporary view can have this name.
std::optional<ObjectName> temporary_name(const ast::Name& name, const Settings& settings);
/// These fill in the current catalog and schema. They throw for a catalog that the dialect lacks.
ObjectName lasting_name(const ast::Name& name, const Settings& settings);
ObjectName schema_name(const ast::Name& name, const Settings& settings);

}  // namespace iskra::inline catalog
