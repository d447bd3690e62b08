// Values as JSON text.
#pragma once

#include <string>
#include <string_view>

#include "base/json_text.h"
#include "formats/time_formats.h"

namespace iskra::inline formats {

void append_json_number(std::string& out, double value);

class JsonWriter {
 public:
  /// Takes the options of `to_json`. `exact` is TimeWriter's.
  JsonWriter(const FormatOptions& options, const Settings& settings, bool exact = false);

  void append(std::string& out, Cell value, const Type& type) const { append(out, value, type, 0); }

 private:
  void append(std::string& out, Cell value, const Type& type, int depth) const;
  void append_array(std::string& out, Cell array, const Type& element, int depth) const;
  void append_object(std::string& out, Cell value, const Type& type, int depth) const;
  void append_key(std::string& out, Cell key, const Type& type) const;
  static void break_line(std::string& out, int depth);

  TimeWriter times_;
  bool exact_;
  bool omits_nulls_;
  bool pretty_;
  JsonEscapes escapes_;
};

}  // namespace iskra::inline formats
