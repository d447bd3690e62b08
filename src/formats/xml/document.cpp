// pugixml is lenient: it takes a bare `&`, an unknown entity and a repeated attribute. Spark does not, so this file
// resolves the references itself and checks what pugixml leaves unchecked.
#include "formats/xml/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/names.h"
#include "base/query_context.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "types/number_text.h"

namespace iskra::inline formats {
namespace {

using Fault = std::optional<std::string>;

bool is_xml_character(std::uint32_t code) {
  if (code < ' ') return code == '\t' || code == '\n' || code == '\r';
  return code < 0xD800 || (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
}

/// `name` stands between `&` and `;`.
bool append_reference(std::string& out, std::string_view name) {
  constexpr auto entities = std::to_array<std::pair<std::string_view, char>>(
      {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}});
  for (const auto& [known, character] : entities) {
    if (name != known) continue;
    out += character;
    return true;
  }
  if (!name.starts_with('#')) return false;
  const bool is_hex = name.starts_with("#x");
  const char* const end = name.data() + name.size();
  std::uint32_t code = 0;
  if (std::from_chars(name.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 10).ptr != end) return false;
  out += encode_code_point(code);
  return is_xml_character(code);
}

Fault append_resolved(std::string& out, std::string_view text) {
  for (std::size_t start = 0; (start = text.find('&')) != std::string_view::npos;) {
    const std::size_t end = text.find(';', start);
    out += text.substr(0, start);
    if (end == std::string_view::npos || !append_reference(out, text.substr(start + 1, end - start - 1))) {
      return fmt::format("{} is none of XML's own references", excerpt(text.substr(start, end - start)));
    }
    text.remove_prefix(end + 1);
  }
  out += text;
  return std::nullopt;
}

class Normaliser {
 public:
  Fault visit(pugi::xml_node element, int depth) {
    if (depth > XmlDocument::deepest) return fmt::format("it has more than {} levels", XmlDocument::deepest);
    if (Fault fault = visit_attributes(element)) return fault;
    for (pugi::xml_node child = element.first_child(); !child.empty(); child = child.next_sibling(), poller_.step()) {
      if (Fault fault = is_element(child) ? visit(child, depth + 1) : visit_text(child)) return fault;
    }
    return std::nullopt;
  }

 private:
  Fault visit_attributes(pugi::xml_node element) {
    names_.clear();
    for (pugi::xml_attribute attribute : element.attributes()) {
      names_.emplace_back(attribute.name());
      const std::string_view value = attribute.value();
      if (value.contains('<')) return "an attribute holds a <";
      if (!value.contains('&')) continue;
      text_.clear();
      if (Fault fault = append_resolved(text_, value)) return fault;
      attribute.set_value(text_.c_str());
    }
    std::ranges::sort(names_);
    const auto repeated = std::ranges::adjacent_find(names_);
    return repeated == names_.end() ? Fault() : fmt::format("an element has the attribute `{}` twice", *repeated);
  }

  Fault visit_text(pugi::xml_node first) {
    if (!is_xml_text(first)) return std::nullopt;
    const bool is_alone = !is_xml_text(first.next_sibling());
    if (is_alone && std::string_view(first.value()).find('&') == std::string_view::npos) return std::nullopt;
    text_.clear();
    for (pugi::xml_node piece = first; is_xml_text(piece); piece = first.next_sibling()) {
      if (piece.type() == pugi::node_cdata) {
        text_ += piece.value();
      } else if (Fault fault = append_resolved(text_, piece.value())) {
        return fault;
      }
      if (piece != first) first.parent().remove_child(piece);
    }
    first.set_value(text_.c_str());
    return std::nullopt;
  }

  std::vector<std::string_view> names_;
  std::string text_;
  InterruptPoller poller_;
};

template <class Named>
bool drop_prefix(Named named) {
  const std::string_view name = named.name();
  const std::size_t colon = name.rfind(':');
  if (colon != std::string_view::npos) named.set_name(std::string(name.substr(colon + 1)).c_str());
  return colon != std::string_view::npos;
}

bool drop_namespaces_in(pugi::xml_node element) {
  bool had_any = drop_prefix(element);
  for (pugi::xml_attribute next = element.first_attribute(); !next.empty();) {
    const pugi::xml_attribute attribute = std::exchange(next, next.next_attribute());
    const std::string_view name = attribute.name();
    const bool declares = name == "xmlns" || name.starts_with("xmlns:");
    had_any |= declares ? element.remove_attribute(attribute) : drop_prefix(attribute);
  }
  for (const pugi::xml_node child : element.children()) had_any |= is_element(child) && drop_namespaces_in(child);
  return had_any;
}

void sort_attributes_in(pugi::xml_node element) {
  std::map<std::string, std::string> values;
  for (const pugi::xml_attribute attribute : element.attributes()) values.emplace(attribute.name(), attribute.value());
  element.remove_attributes();
  for (const auto& [name, value] : values) element.append_attribute(name.c_str()).set_value(value.c_str());
  for (const pugi::xml_node child : element.children()) sort_attributes_in(child);
}

bool is_content(pugi::xml_node node) {
  return is_element(node) || (is_xml_text(node) && !trim_blanks(node.value()).empty());
}

}  // namespace

std::optional<std::string> XmlDocument::parse(std::string_view text) {
  // pugixml allocates for itself: a copy of the text, and for each tag up to two nodes.
  constexpr std::size_t modest = 1 << 16;
  constexpr std::size_t bytes_for_tag = 128;
  if (QueryContext* context = InterruptScope::current(); context != nullptr && text.size() > modest) {
    const auto marks = std::ranges::count_if(text, [](char c) { return c == '<' || c == '='; });
    context->tracker().require(text.size() + bytes_for_tag * static_cast<std::size_t>(marks));
  }
  const char* const end = text.data() + text.size();
  const auto is_control = [](auto c) { return (c < ' ') & (c != '\t') & (c != '\n') & (c != '\r'); };
  if (find_byte(text.data(), text.data(), end, is_control) != end) return "it holds a control character";
  constexpr unsigned flags = pugi::parse_cdata | pugi::parse_comments | pugi::parse_pi | pugi::parse_ws_pcdata |
                             pugi::parse_eol | pugi::parse_wconv_attribute | pugi::parse_fragment;
  const pugi::xml_parse_result result = tree_.load_buffer(text.data(), text.size(), flags, pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) return fmt::format("{} at byte {}", ascii_lower(result.description()), result.offset + 1);
  if (root().empty() || tree_.find_child(is_content) != root()) return "it does not start with an element";
  return Normaliser().visit(root(), 1);
}

bool XmlDocument::drop_namespaces() { return drop_namespaces_in(root()); }

void XmlDocument::sort_attributes() { sort_attributes_in(root()); }

bool XmlDocument::has_more() const {
  return !tree_.find_child([this](pugi::xml_node node) { return node != root() && is_content(node); }).empty();
}

}  // namespace iskra::inline formats
