#include "formats/xml/dialect.h"

#include <iskra/error.h>

namespace iskra::inline formats {

XmlDialect::XmlDialect(const FormatOptions& options)
    : row_tag(trim_blanks(options.text("rowTag", "ROW"))),
      attribute_prefix(options.text("attributePrefix", "_")),
      value_tag(options.text("valueTag", "_VALUE")),
      null_text(options.find("nullValue")),
      excludes_attributes(options.flag("excludeAttribute", false)),
      ignores_namespaces(options.flag("ignoreNamespace", false)),
      trims(options.flag("ignoreSurroundingSpaces", true)) {
  if (row_tag.empty() || row_tag.starts_with('<') || row_tag.ends_with('>')) {
    throw Error("INVALID_OPTIONS.VALUE", "The option `rowTag` is an element's name, without angle brackets.");
  }
  if (value_tag.empty() || value_tag == attribute_prefix) {
    throw Error("INVALID_OPTIONS.VALUE", "The option `valueTag` is a name, and differs from `attributePrefix`.");
  }
  options.allow_only("rowValidationXSDPath", {});
}

void check_xml_options(const FormatOptions& options) {
  check_shared_options(options);
  static_cast<void>(XmlDialect(options));
}

FormatOptions with_xml_defaults(FormatOptions options) {
  options.set_default("dateFormat", "yyyy-MM-dd");
  return options;
}

}  // namespace iskra::inline formats
