// XPath 1.0. As in Spark, a name matches whatever its namespace, and a path cannot name one.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/error.h"
#include "base/names.h"
#include "base/utf8.h"
#include "expr/scalar.h"
#include "formats/xml/document.h"
#include "functions/cast/caster.h"
#include "functions/formats/arguments.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

/// It is immutable, so threads share it.
class XPath {
 public:
  explicit XPath(const std::string& text) {
    try {
      query_ = pugi::xpath_query(text.c_str());
    } catch (const pugi::xpath_exception& error) {
      throw Error("INVALID_XPATH", fmt::format("{} is no XPath: {}.", excerpt(text), ascii_lower(error.what())));
    }
    std::string packed = text;
    std::erase(packed, ' ');
    const auto has = [&packed](std::string_view part) { return packed.contains(part); };
    counts_characters_ = has("string-length(") || has("substring(") || has("translate(");
    lists_attributes_ = has("@*") || has("attribute::");
    is_ascii_ = is_ascii(text);
    for (std::size_t at = 0; (at = packed.find("name(", at)) != std::string::npos; ++at) {
      reads_prefixes_ = reads_prefixes_ || !std::string_view(packed).substr(0, at).ends_with("local-");
    }
  }

  /// Returns false where it has failed the row or made it NULL.
  bool parse(Call& call, XmlDocument& document, std::string_view text) const {
    if (text.empty()) {
      call.give_null();
      return false;
    }
    std::optional<std::string> fault = document.parse(valid_text(call.arena(), text));
    if (!fault && document.has_more()) fault = "something follows its root element";
    if (fault) {
      call.fail("INVALID_XML_DOCUMENT", "The XML {} is malformed: {}.", excerpt(text), *fault);
      return false;
    }
    // pugixml counts bytes where XPath counts characters.
    if (counts_characters_ && (!is_ascii_ || !is_ascii(text) || text.contains("&#"))) {
      throw not_implemented("XPath's string-length, substring and translate beyond ASCII");
    }
    // Spark's parser keeps them in the order of their names.
    if (lists_attributes_) document.sort_attributes();
    if (!text.contains(':') && !text.contains("xmlns")) return true;
    if (document.drop_namespaces() && reads_prefixes_) {
      throw not_implemented("XPath's name() in a document with namespaces", {}, "local-name() works.");
    }
    return true;
  }

  [[nodiscard]] const pugi::xpath_query& query() const { return query_; }

 private:
  pugi::xpath_query query_;
  bool counts_characters_;
  bool lists_attributes_;
  bool is_ascii_;
  bool reads_prefixes_ = false;
};

/// Null for a path that is empty or NULL.
std::shared_ptr<const XPath> take_path(Binding& binding) {
  expect_text(binding, 0);
  expect_text(binding, 1);
  const Cell path = binding.expect_constant(1);
  if (path.is_null() || path.as<std::string_view>().empty()) return nullptr;
  return std::make_shared<const XPath>(std::string(path.as<std::string_view>()));
}

/// Java's conversion from a double to a short goes through an int.
template <class Result>
Result evaluate_as(const pugi::xpath_query& query, const pugi::xml_document& tree) {
  if constexpr (std::is_same_v<Result, std::string>) {
    return query.evaluate_string(tree);
  } else if constexpr (std::is_same_v<Result, bool>) {
    return query.evaluate_boolean(tree);
  } else if constexpr (std::is_floating_point_v<Result>) {
    return static_cast<Result>(query.evaluate_number(tree));
  } else {
    return static_cast<Result>(saturate<std::common_type_t<Result, std::int32_t>>(query.evaluate_number(tree)));
  }
}

template <class Result>
NodePtr bind_value(Binding& binding) {
  const auto path = take_path(binding);
  const Overload overload = scalar([path](Call& call, std::string_view text) -> std::optional<Result> {
    XmlDocument document;
    if (!path->parse(call, document, text)) return std::nullopt;
    return evaluate_as<Result>(path->query(), document.tree());
  });
  return path ? apply(binding, overload) : make_null(overload.result);
}

NodePtr bind_nodes(Binding& binding) {
  const Type type = Type::array(Kind::string);
  const auto path = take_path(binding);
  if (!path) return make_null(type);
  if (path->query().return_type() != pugi::xpath_type_node_set) {
    binding.refuse("INVALID_XPATH", "`xpath` takes a path to nodes. `xpath_string` and the like take any.");
  }
  const auto body = [path](Call& call, Builder& out, std::string_view text) {
    XmlDocument document;
    if (!path->parse(call, document, text)) return;
    pugi::xpath_node_set nodes = path->query().evaluate_node_set(document.tree());
    nodes.sort();
    for (const pugi::xpath_node& found : nodes) {
      const pugi::xml_node node = found.node();
      if (is_element(node) || node.type() == pugi::node_document) {
        out.elements().append_null();
      } else {
        out.elements().append_text_copy(node.empty() ? found.attribute().value() : node.value());
      }
    }
    out.close();
  };
  return apply(binding, scalar(body), type);
}

struct XpathFunction {
  std::string_view name;
  std::string_view description;
  Function::Example example;
  NodePtr (*bind)(Binding&);
};

// clang-format off
constexpr auto xpath_functions = std::to_array<XpathFunction>({
    {"xpath", "The values of the texts and attributes at an XPath. An element gives NULL.",
     {"xpath('<r><i>4</i><i>5</i></r>', '//i/text()')", "[4, 5]"}, bind_nodes},
    {"xpath_string", "The text of the first node at an XPath, or an empty string.",
     {"xpath_string('<r><i>4</i><i>5</i></r>', 'r/i')", "4"}, bind_value<std::string>},
    {"xpath_boolean", "Whether an XPath is true or finds a node.",
     {"xpath_boolean('<r><i/></r>', 'r/j')", "false"}, bind_value<bool>},
    {"xpath_short", "An XPath's number as a SMALLINT; 0 for what is no number.",
     {"xpath_short('<r><i/><i/></r>', 'count(//i)')", "2"}, bind_value<std::int16_t>},
    {"xpath_int", "An XPath's number as an INT; 0 for what is no number.",
     {"xpath_int('<r>4.9</r>', 'r')", "4"}, bind_value<std::int32_t>},
    {"xpath_long", "An XPath's number as a BIGINT; 0 for what is no number.",
     {"xpath_long('<r>many</r>', 'r')", "0"}, bind_value<std::int64_t>},
    {"xpath_float", "An XPath's number as a FLOAT; NaN for what is no number.",
     {"xpath_float('<r>5</r>', 'r div 2')", "2.5"}, bind_value<float>},
    {"xpath_double", "An XPath's number as a DOUBLE; NaN for what is no number.",
     {"xpath_double('<r>many</r>', 'r')", "NaN"}, bind_value<double>},
    {"xpath_number", "The same as `xpath_double`.", {"xpath_number('<r>5</r>', 'r')", "5.0"}, bind_value<double>},
});
// clang-format on

}  // namespace

void define_xpath(FunctionRegistry& registry) {
  for (const XpathFunction& declaration : xpath_functions) {
    registry.define(declaration.name, declaration.description)
        .parameters("xml, path")
        .example(declaration.example.expression, declaration.example.result)
        .bind(declaration.bind);
  }
}

}  // namespace iskra::inline functions
