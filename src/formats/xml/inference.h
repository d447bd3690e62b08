// The type that holds some XML records.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/time_formats.h"
#include "formats/xml/dialect.h"

namespace iskra::inline formats {

class XmlInference {
 public:
  XmlInference(const FormatOptions& options, const Settings& settings);

  /// Widens the type for a record, or gives its fault. In the mode PERMISSIVE, a fault adds the corrupt-record field.
  std::optional<std::string> add(std::string_view text);

  /// A struct with its fields in the order of their names. A value that is only ever empty is a STRING.
  [[nodiscard]] Type type() const;

 private:
  [[nodiscard]] Type type_of_text(std::string_view written) const;
  [[nodiscard]] Type type_of_members(pugi::xml_node element) const;
  [[nodiscard]] Type type_of_element(pugi::xml_node element) const;
  [[nodiscard]] Type merged(const Type& left, const Type& right) const;

  XmlDialect dialect_;
  TimeReader times_;
  bool infers_types_;
  bool prefers_decimal_;
  std::optional<std::string> corrupt_name_;
  Type type_ = Type::structure({});
};

}  // namespace iskra::inline formats
