// XML text as values of a given type, for `from_xml` and for files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/time_formats.h"
#include "formats/xml/dialect.h"
#include "vector/builder.h"

namespace iskra::inline formats {

/// It is immutable, so threads share it.
class XmlReader {
 public:
  /// The type is a struct or a VARIANT. With `is_one_variant`, the whole record goes into the struct's one field.
  XmlReader(const Type& type, const FormatOptions& options, const Settings& settings, bool is_one_variant = false);

  /// Appends a record, and gives its first fault. As in Spark's PERMISSIVE mode, it keeps the fields that come before a
  /// value that does not fit, and none where the text is not well formed.
  std::optional<std::string> read(Builder& out, std::string_view text) const;

 private:
  class Pass;

  /// A type, with what is needed to find its fields by name.
  struct Shape {
    explicit Shape(Type described);
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

    Type type;
    std::vector<Shape> children;
    /// By their names in lower case.
    std::unordered_map<std::string, std::size_t> positions;
  };

  Shape root_;
  XmlDialect dialect_;
  TimeReader times_;
  std::string wildcard_;
  std::optional<std::size_t> corrupt_;
  bool is_one_variant_;
};

}  // namespace iskra::inline formats
