#include "formats/json/copy.h"
#include "base/scratch_text.h"

#include <algorithm>

namespace iskra::inline formats {

void copy_json(std::string& out, JsonCursor& json, JsonToken token, JsonEscapes escapes) {
  if (token.opens()) {
    out += token.raw();
    for (bool more = json.enter(token); more;) {
      if (token.kind() == JsonKind::object) {
        copy_json(out, json, json.name(), escapes);
        out += ':';
      }
      copy_json(out, json, json.value(), escapes);
      more = json.advance(token);
      if (more) out += ',';
    }
    out += token.kind() == JsonKind::object ? '}' : ']';
  } else if (token.kind() == JsonKind::string) {
    std::string unescaped;
    append_json_string(out, token.text(unescaped), escapes);
  } else if (token.kind() == JsonKind::real) {
    append_json_number(out, token.to_double());
  } else if (token.kind() == JsonKind::integer) {
    const std::size_t first = token.raw().find_first_not_of("-0");
    if (first != std::string_view::npos && token.raw().starts_with('-')) out += '-';
    out += token.raw().substr(std::min(first, token.raw().size() - 1));
  } else {
    out += token.raw();
  }
}

std::string_view json_as_text(Arena& arena, JsonCursor& json, JsonToken token) {
  if (token.kind() == JsonKind::string) return token.kept_text(arena);
  if (token.kind() == JsonKind::integer && token.raw().front() > '0') return token.raw();
  const ScratchText text;
  copy_json(*text, json, token);
  return arena.keep(*text);
}

}  // namespace iskra::inline formats
