// Values as text.
#pragma once

#include <cstdint>
#include <string>

#include "types/time_zone.h"
#include "vector/vector.h"

namespace iskra::inline vector {

enum class TextStyle : std::uint8_t {
  cast,         // CAST(x AS STRING): [{1, a}, null]
  legacy_cast,  // the same in the legacy mode, where a tiny DECIMAL has an exponent
  show,         // Spark's show(): [{1, a}, NULL], and BINARY as [0A FF]
  golden,       // the rows of a test file: [{"idx":1,"val":"a"},null]
};

void append_text(std::string& out, Cell value, const Type& type, TextStyle style, const TimeZone& zone);

}  // namespace iskra::inline vector
