#pragma once

#include <string>

#include "formats/json/cursor.h"
#include "formats/json/writer.h"

namespace iskra::inline formats {

/// Appends the rest of a value in Spark's own spelling: no spaces, double quotes, and `100.0` for `1e2`.
void copy_json(std::string& out, JsonCursor& json, JsonToken token, JsonEscapes escapes = JsonEscapes::beyond_16_bits);

/// The rest of a value as a STRING: a string's characters, or the copy of anything else.
std::string_view json_as_text(Arena& arena, JsonCursor& json, JsonToken token);

}  // namespace iskra::inline formats
