// XML text as a tree. No DTD is read, and no entity is fetched or expanded but XML's own five.
#pragma once

#include <pugixml.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace iskra::inline formats {

class XmlDocument {
 public:
  static constexpr int deepest = 1000;

  /// Gives the first fault, if the text is not well formed. Text and CDATA that adjoin become one node.
  std::optional<std::string> parse(std::string_view text);
  /// Drops the prefixes of names, and the attributes that declare them. Returns whether there were any.
  bool drop_namespaces();

  /// Puts each element's attributes in the order of their names.
  void sort_attributes();

  [[nodiscard]] pugi::xml_node root() const { return tree_.document_element(); }
  [[nodiscard]] const pugi::xml_document& tree() const { return tree_; }
  /// Whether a second element or a text follows the root, which `from_xml` never looks at.
  [[nodiscard]] bool has_more() const;

 private:
  pugi::xml_document tree_;
};

inline bool is_element(pugi::xml_node node) { return node.type() == pugi::node_element; }
inline bool is_xml_text(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

}  // namespace iskra::inline formats
