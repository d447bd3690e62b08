#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/json/cursor.h"

namespace iskra::inline formats {

/// A JSON value with its scalars left open. Texts that one program wrote mostly differ only in those, and comparing
/// the stretches between them is much faster than parsing.
class JsonOutline {
 public:
  JsonOutline() = default;
  /// `text` starts with a well-formed value, and must outlive the outline. `marked` is where one of its scalars starts.
  JsonOutline(std::string_view text, const char* marked);

  /// Whether a text has the same stretches around scalars of the same kinds. If so, it gives the marked scalar.
  bool matches(std::string_view text, JsonToken& marked) const;

 private:
  struct Slot {
    std::string_view before;
    JsonKind kind;
    bool is_marked;
  };

  void add(JsonCursor& json, const char* marked);

  std::vector<Slot> slots_;
  std::string_view rest_;
};

}  // namespace iskra::inline formats
