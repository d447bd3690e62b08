// JSON text as values of a given type, for `from_json` and for files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/json/cursor.h"
#include "formats/time_formats.h"
#include "vector/builder.h"

namespace iskra::inline formats {

/// The first thing that is wrong with a record.
struct JsonFault {
  const char* position;
  std::string message;
};

/// It is immutable, so threads share it.
class JsonReader {
 public:
  /// Throws for a type that JSON cannot hold. With `keeps_source`, what is not a string but is read as one keeps its
  /// own spelling, as in Spark's files.
  JsonReader(const Type& type, const FormatOptions& options, const Settings& settings, bool keeps_source);

  /// Appends the cursor's next value, or what Spark's PERMISSIVE mode makes of it where it has a fault: the fields
  /// that fit, or none after a syntax error. Texts are shared with the source.
  /// `record` is for the corrupt-record field; where it is empty, that takes the value's own text.
  std::optional<JsonFault> read(Builder& out, JsonCursor& json, std::string_view record) const;

  [[nodiscard]] const Type& type() const { return root_.type; }
  [[nodiscard]] const JsonDialect& dialect() const { return dialect_; }

 private:
  class Pass;

  /// A type, with what is needed to find its fields by name.
  struct Shape {
    explicit Shape(Type described);
    [[nodiscard]] std::size_t find(std::string_view name, std::size_t likely) const;

    Type type;
    std::vector<Shape> children;
    std::vector<std::string_view> names;
    std::unordered_map<std::string_view, std::size_t> positions;
  };

  Shape root_;
  JsonDialect dialect_;
  TimeReader times_;
  std::optional<std::size_t> corrupt_;
  bool keeps_source_;
  /// Whether a file's whole record is its one column.
  bool is_one_variant_;
};

}  // namespace iskra::inline formats
