// How Spark's options map elements, attributes and text to fields.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/options.h"
#include "formats/xml/document.h"
#include "types/number_text.h"

namespace iskra::inline formats {

struct XmlDialect {
  /// Throws for options that are not valid.
  explicit XmlDialect(const FormatOptions& options);

  /// The field's name for an element's or an attribute's.
  [[nodiscard]] std::string_view local(std::string_view name) const {
    return ignores_namespaces ? name.substr(name.rfind(':') + 1) : name;
  }
  /// Nothing for the text that stands for NULL.
  [[nodiscard]] std::optional<std::string_view> content(std::string_view text) const {
    if (trims) text = trim_blanks(text);
    return text == null_text ? std::nullopt : std::optional(text);
  }

  /// Calls `on_text(name, text)` for each attribute and each text that is not blank, and `on_element(name, element)`
  /// for each child, until one returns false. A name lasts only for its call.
  template <class OnText, class OnElement>
  bool for_each_member(pugi::xml_node element, OnText on_text, OnElement on_element) const {
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (excludes_attributes) break;
      if (!on_text(attribute_prefix + std::string(local(attribute.name())), attribute.value())) return false;
    }
    for (const pugi::xml_node child : element.children()) {
      if (is_element(child) && !on_element(local(child.name()), child)) return false;
      if (is_xml_text(child) && !trim_blanks(child.value()).empty() && !on_text(value_tag, child.value())) return false;
    }
    return true;
  }

  std::string row_tag;
  std::string attribute_prefix;
  std::string value_tag;
  std::optional<std::string> null_text;
  bool excludes_attributes;
  bool ignores_namespaces;
  bool trims;
};

void check_xml_options(const FormatOptions& options);

/// A date without a format must be a whole `yyyy-MM-dd`.
FormatOptions with_xml_defaults(FormatOptions options);

}  // namespace iskra::inline formats
