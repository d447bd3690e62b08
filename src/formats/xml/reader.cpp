#include "formats/xml/reader.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/names.h"
#include "formats/append.h"
#include "formats/corrupt.h"
#include "types/variant/builder.h"

namespace iskra::inline formats {
namespace {

std::optional<bool> read_boolean(std::string_view text) {
  if (same_name(text, "true") || text == "1") return true;
  return same_name(text, "false") || text == "0" ? std::optional(false) : std::nullopt;
}

/// Failing all else, Spark takes the number at the start of the text, with commas between its digits.
std::optional<double> read_real(std::string_view text) {
  if (const std::optional<double> whole = parse_double(text)) return whole;
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::size_t point = std::min(text.find_first_not_of("0123456789,", sign), text.size());
  std::string number(
      text.substr(0, text.substr(point).starts_with('.') ? text.find_first_not_of("0123456789", point + 1) : point));
  std::erase(number, ',');
  return parse_double(number);
}

/// An element's content as a STRING takes it: with its tags, but with its references resolved.
void append_content(std::string& out, pugi::xml_node element) {
  for (const pugi::xml_node child : element.children()) {
    if (is_xml_text(child)) out += child.value();
    if (!is_element(child)) continue;
    out.append("<").append(child.name());
    for (const pugi::xml_attribute attribute : child.attributes()) {
      out += fmt::format(R"( {}="{}")", attribute.name(), attribute.value());
    }
    append_content(out += '>', child);
    out.append("</").append(child.name()).append(">");
  }
}

/// Attributes, texts and children become an object's members, and those that share a name an array.
class VariantReader {
 public:
  VariantReader(Arena& arena, const XmlDialect& dialect) : out_(arena), dialect_(dialect) {}

  template <class Source>
  std::string_view read(Source source) {
    append(source);
    return out_.finish();
  }

 private:
  struct Member {
    std::string_view text;
    pugi::xml_node element;
  };

  void append(std::string_view written) {
    const std::optional<std::string_view> text = dialect_.content(written);
    if (!text) return out_.append_null();
    if (same_name(*text, "true") || same_name(*text, "false")) return out_.append(same_name(*text, "true"));
    std::string number(*text);
    std::erase(number, ',');
    if (!out_.append_exact_number(number)) out_.append(*text);
  }

  void append(const Member& member) { member.element.empty() ? append(member.text) : append(member.element); }

  void append(pugi::xml_node element) {
    std::map<std::string, std::vector<Member>> members;
    const auto add = [&members](std::string_view name, Member member) {
      members[std::string(name)].push_back(member);
      return true;
    };
    dialect_.for_each_member(
        element, [&](std::string_view name, std::string_view text) { return add(name, {text}); },
        [&](std::string_view name, pugi::xml_node child) { return add(name, {"", child}); });
    if (members.empty()) return out_.append_null();
    if (members.size() == 1 && members.contains(dialect_.value_tag)) return append(members.begin()->second);
    const auto object = out_.open();
    for (const auto& [name, values] : members) {
      out_.begin_member(name);
      append(values);
    }
    out_.close_object(object);
  }

  void append(const std::vector<Member>& values) {
    if (values.size() == 1) return append(values.front());
    const auto array = out_.open();
    for (const Member& value : values) {
      out_.begin_element();
      append(value);
    }
    out_.close_array(array);
  }

  VariantBuilder out_;
  const XmlDialect& dialect_;
};

}  // namespace

/// Reads one record. Each `read_` function appends nothing where it returns false.
class XmlReader::Pass {
 public:
  explicit Pass(const XmlReader& reader) : reader_(reader), dialect_(reader.dialect_) {}

  /// Leaves a value in each field, also where it returns false, and does not close the struct.
  bool read_fields(Builder& out, pugi::xml_node element, const Shape& shape) {
    const Index row = out.size();
    // An array stays open for more elements until the end.
    std::vector<bool> is_open(shape.children.size());
    const auto read_field = [&](std::optional<std::size_t> position, auto source) {
      if (!position) return true;
      Builder& field = out.field(*position);
      const Shape& part = shape.children[*position];
      name_ = shape.type.fields()[*position].name;
      if (!part.type.is(Kind::array)) {
        field.truncate(row);
        return read_value(field, source, part);
      }
      if (!read_value(field.elements(), source, part.children.front())) return false;
      is_open[*position] = true;
      return true;
    };
    const bool fits =
        element.empty() ||
        dialect_.for_each_member(
            element, [&](std::string_view name, std::string_view text) { return read_field(shape.find(name), text); },
            [&](std::string_view name, pugi::xml_node child) {
              const std::optional<std::size_t> position = shape.find(name);
              return read_field(position ? position : shape.find(reader_.wildcard_), child);
            });
    for (std::size_t i = 0; i < shape.children.size(); ++i) {
      if (is_open[i]) out.field(i).close();
      if (out.field(i).size() == row) out.field(i).append_null();
    }
    return fits;
  }

  bool read_value(Builder& out, pugi::xml_node element, const Shape& shape) {
    const Kind kind = shape.type.kind();
    if (kind == Kind::variant) {
      out.append(VariantReader(out.arena(), dialect_).read(element));
      return true;
    }
    if (kind == Kind::string) {
      text_.clear();
      append_content(text_, element);
      return read_value(out, text_, shape);
    }
    if (kind == Kind::structure) return close_if(read_fields(out, element, shape), out);
    const pugi::xml_node first = next_content(element.first_child());
    if (first.empty() || kind == Kind::null) {
      out.append_null();
      return true;
    }
    if (kind == Kind::map && is_element(first)) return close_if(read_entries(out.elements(), element, shape), out);
    if (kind == Kind::array) return close_if(read_value(out.elements(), element, shape.children.front()), out);
    const bool is_one_text = is_xml_text(first) && next_content(first.next_sibling()).empty();
    return is_one_text ? read_value(out, first.value(), shape) : mismatch("an element with parts", shape);
  }

  std::optional<std::string> fault;

 private:
  static pugi::xml_node next_content(pugi::xml_node node) {
    while (!node.empty() && !is_element(node) && (!is_xml_text(node) || trim_blanks(node.value()).empty())) {
      node = node.next_sibling();
    }
    return node;
  }

  static bool close_if(bool fits, Builder& out) {
    fits ? out.close() : out.truncate(out.size());
    return fits;
  }

  bool read_entries(Builder& entries, pugi::xml_node element, const Shape& map) {
    // A key that occurs again takes its last value.
    struct Entry {
      std::string key;
      std::string_view text;
      pugi::xml_node element;
    };
    std::vector<Entry> found;
    std::unordered_map<std::string, std::size_t> positions;
    const auto add = [&](Entry entry) {
      const std::size_t position = positions.emplace(entry.key, found.size()).first->second;
      (position == found.size() ? found.emplace_back() : found[position]) = std::move(entry);
      return true;
    };
    dialect_.for_each_member(
        element, [&](std::string_view name, std::string_view text) { return add({std::string(name), text}); },
        [&](std::string_view name, pugi::xml_node child) { return add({std::string(name), "", child}); });
    const Shape& value = map.children.front().children.back();
    return std::ranges::all_of(found, [&](const Entry& entry) {
      entries.field(0).append_text_copy(entry.key);
      Builder& out = entries.field(1);
      return close_if(
          entry.element.empty() ? read_value(out, entry.text, value) : read_value(out, entry.element, value), entries);
    });
  }

  bool read_value(Builder& out, std::string_view written, const Shape& shape) {
    const Type& type = shape.type;
    const std::optional<std::string_view> text = dialect_.content(written);
    if (!text || type.is(Kind::null)) {
      out.append_null();
    } else if (type.is(Kind::string) || type.is(Kind::binary)) {
      out.append_text_copy(*text);
    } else if (type.is(Kind::variant)) {
      out.append(VariantReader(out.arena(), dialect_).read(written));
    } else if (!read_scalar(out, *text, type)) {
      return mismatch(excerpt(*text), shape);
    }
    return true;
  }

  bool read_scalar(Builder& out, std::string_view text, const Type& type) const {
    if (type.is_integral()) return append_integer(out, text, type.kind());
    if (type.is(Kind::decimal)) return append_parsed_decimal(out, text, type);
    if (type.is(Kind::boolean)) return append_if_any(out, read_boolean(text));
    if (type.is(Kind::float64)) return append_if_any(out, read_real(text));
    if (type.is(Kind::float32)) {
      return append_if_any(out, parse_float(text)) || append_if_any(out, std::optional<float>(read_real(text)));
    }
    return type.is_datetime() && append_time(out, text, type, reader_.times_);
  }

  bool mismatch(std::string_view what, const Shape& shape) {
    fault = fmt::format("{} in `{}` is not of type {}", what, name_, shape.type.to_sql());
    return false;
  }

  const XmlReader& reader_;
  const XmlDialect& dialect_;
  std::string text_;
  std::string_view name_;  // of the field being read
};

XmlReader::Shape::Shape(Type described) : type(std::move(described)) {
  if (type.is(Kind::map) && !type.key().is(Kind::string)) {
    throw Error("DATATYPE_MISMATCH.INVALID_XML_MAP_KEY_TYPE",
                fmt::format("The names of XML elements are strings, so they cannot make a {}.", type.to_sql()));
  }
  for (const Field& field : type.fields()) {
    positions[ascii_lower(field.name)] = children.size();
    children.emplace_back(field.type);
  }
}

std::optional<std::size_t> XmlReader::Shape::find(std::string_view name) const {
  const auto found = positions.find(ascii_lower(name));
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

XmlReader::XmlReader(const Type& type, const FormatOptions& options, const Settings& settings, bool is_one_variant)
    : root_(type),
      dialect_(options),
      times_(with_xml_defaults(options), settings),
      wildcard_(options.text("wildcardColName", "xs_any")),
      corrupt_(find_corrupt_field(type.fields(), options)),
      is_one_variant_(is_one_variant && !type.fields().empty()) {}

std::optional<std::string> XmlReader::read(Builder& out, std::string_view text) const {
  XmlDocument document;
  Pass pass(*this);
  pass.fault = document.parse(text);
  if (root_.type.is(Kind::variant) || is_one_variant_) {
    Builder& variant = is_one_variant_ ? out.field(0) : out;
    pass.fault ? variant.append_null() : variant.append(VariantReader(out.arena(), dialect_).read(document.root()));
    if (is_one_variant_) out.close();
    return pass.fault;
  }
  pass.read_fields(out, pass.fault ? pugi::xml_node() : document.root(), root_);
  if (corrupt_) {
    Builder& field = out.field(*corrupt_);
    field.truncate(out.size());
    pass.fault ? field.append(text) : field.append_null();
  }
  out.close();
  return pass.fault;
}

}  // namespace iskra::inline formats
