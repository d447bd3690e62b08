#include "formats/xml/inference.h"

#include <algorithm>
#include <map>

#include "base/names.h"
#include "formats/append.h"
#include "formats/corrupt.h"
#include "types/coercion.h"
#include "types/decimal.h"
#include "types/transform.h"

namespace iskra::inline formats {
namespace {

/// By their names in lower case, since elements that differ only in case make one field.
using Fields = std::map<std::string, Field>;

Type struct_of(const Fields& fields) {
  Schema sorted;
  for (const auto& entry : fields) sorted.push_back(entry.second);
  std::ranges::sort(sorted, {}, &Field::name);
  return Type::structure(std::move(sorted));
}

const Type& element_or_self(const Type& type) { return type.is(Kind::array) ? type.element() : type; }

}  // namespace

XmlInference::XmlInference(const FormatOptions& options, const Settings& settings)
    : dialect_(options),
      times_(with_xml_defaults(options), settings),
      infers_types_(options.flag("inferSchema", true)),
      prefers_decimal_(options.flag("prefersDecimal", false)) {
  if (options.mode() == ParseMode::permissive) corrupt_name_ = corrupt_field_name(options);
}

std::optional<std::string> XmlInference::add(std::string_view text) {
  XmlDocument document;
  std::optional<std::string> fault = document.parse(text);
  if (!fault) type_ = merged(type_, type_of_members(document.root()));
  if (fault && corrupt_name_) type_ = merged(type_, Type::structure({{*corrupt_name_, Kind::string}}));
  return fault;
}

Type XmlInference::type() const {
  return transform_type(
      type_, [](const Type& part) { return part.is(Kind::null) ? std::optional<Type>(Kind::string) : std::nullopt; });
}

Type XmlInference::type_of_text(std::string_view written) const {
  if (!infers_types_) return Kind::string;
  const std::string_view text = dialect_.content(written).value_or("");
  if (text.empty()) return Kind::null;
  if (parse_bare_integer(text)) return Kind::int64;
  if (const std::optional<DecimalText> number = parse_decimal(text)) {
    const std::int64_t precision = std::max(number->precision(), number->scale());
    if (!prefers_decimal_ || number->scale() < 0 || precision > max_decimal_precision) return Kind::float64;
    return Type::decimal(static_cast<int>(precision), static_cast<int>(number->scale()));
  }
  if (same_name(text, "true") || same_name(text, "false")) return Kind::boolean;
  if (times_.date(text, false)) return Kind::date;
  return times_.timestamp(text, false) ? Kind::timestamp : Kind::string;
}

Type XmlInference::type_of_members(pugi::xml_node element) const {
  Fields fields;
  const auto add = [&](std::string_view name, const Type& type) {
    const auto [found, is_new] = fields.try_emplace(ascii_lower(name), Field{std::string(name), type});
    Type& known = found->second.type;
    if (!is_new) known = Type::array(merged(element_or_self(known), type));
    return true;
  };
  dialect_.for_each_member(
      element, [&](std::string_view name, std::string_view text) { return add(name, type_of_text(text)); },
      [&](std::string_view name, pugi::xml_node child) { return add(name, type_of_element(child)); });
  return struct_of(fields);
}

Type XmlInference::type_of_element(pugi::xml_node element) const {
  const bool has_attributes = !dialect_.excludes_attributes && !element.first_attribute().empty();
  if (has_attributes || !element.find_child(is_element).empty()) return type_of_members(element);
  std::string text;
  for (const pugi::xml_node child : element.children()) text += is_xml_text(child) ? child.value() : "";
  return type_of_text(trim_blanks(text).empty() ? "" : text);
}

Type XmlInference::merged(const Type& left, const Type& right) const {
  if (left == right || right.is(Kind::null)) return left;
  if (left.is(Kind::null)) return right;
  if (left.is(Kind::array) || right.is(Kind::array)) {
    return Type::array(merged(element_or_self(left), element_or_self(right)));
  }
  if (left.is(Kind::structure) && right.is(Kind::structure)) {
    Fields fields;
    for (const Type* side : {&left, &right}) {
      for (const Field& field : side->fields()) {
        Type& known = fields.try_emplace(ascii_lower(field.name), field).first->second.type;
        known = merged(known, field.type);
      }
    }
    return struct_of(fields);
  }
  if (right.is(Kind::structure)) return merged(right, left);
  if (!left.is(Kind::structure)) return common_inferred_type(left, right).value_or(Kind::string);
  // A plain value joins an element with attributes as its text.
  if (!std::ranges::contains(left.fields(), dialect_.value_tag, &Field::name)) return Kind::string;
  return merged(left, Type::structure({{dialect_.value_tag, right}}));
}

}  // namespace iskra::inline formats
