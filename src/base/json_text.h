// Strings and bytes as JSON spells them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace iskra::inline base {

/// Which characters are escaped besides those that must be.
enum class JsonEscapes : std::uint8_t { none, beyond_16_bits, beyond_ascii };

/// Appends the text in double quotes.
void append_json_string(std::string& out, std::string_view text, JsonEscapes escapes = JsonEscapes::none);
void append_base64(std::string& out, std::string_view bytes);

}  // namespace iskra::inline base
