#pragma once

#include "formats/json/cursor.h"
#include "types/variant/builder.h"

namespace iskra::inline formats {

/// Appends the value that starts with the token. Returns false, with the cursor past the value, where an object has a
/// key twice. The cursor tells of a syntax error.
bool append_variant(VariantBuilder& out, JsonCursor& json, JsonToken token, std::string& scratch);

/// Appends the value of a text in standard JSON, as `parse_json` reads it. Gives what was expected at its first fault,
/// or an empty text.
std::string_view parse_variant(VariantBuilder& out, std::string_view text);

}  // namespace iskra::inline formats
