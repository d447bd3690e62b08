// Values as XML text.
#pragma once

#include <string>
#include <string_view>

#include "formats/time_formats.h"
#include "formats/xml/dialect.h"

namespace iskra::inline formats {

/// It is immutable, so threads share it.
class XmlWriter {
 public:
  /// Takes the options of `to_xml`.
  XmlWriter(const FormatOptions& options, const Settings& settings);

  /// Appends a struct or a VARIANT as an element named by `rowTag`. Throws for what XML cannot hold.
  void append(std::string& out, Cell value, const Type& type) const;

 private:
  class Pass;

  XmlDialect dialect_;
  TimeWriter times_;
  std::string indent_;
  std::string item_tag_;
  bool checks_names_;
};

}  // namespace iskra::inline formats
