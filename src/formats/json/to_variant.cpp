#include "formats/json/to_variant.h"

#include <algorithm>

#include "types/number_text.h"

namespace iskra::inline formats {
namespace {

/// A number with an exponent is a DOUBLE, however few digits it has.
void add_number(VariantBuilder& out, JsonToken token) {
  const std::string_view text = token.raw();
  const bool is_plain = std::ranges::all_of(text, [](char c) { return is_digit(c) || c == '.' || c == '-'; });
  if (!is_plain || !out.append_exact_number(text)) out.append(token.to_double());
}

bool add_value(VariantBuilder& out, JsonCursor& json, JsonToken token, std::string& scratch, int depth) {
  // clang-format off
  switch (token.kind()) {
    case JsonKind::string: out.append(token.text(scratch)); return true;
    case JsonKind::integer: case JsonKind::real: add_number(out, token); return true;
    case JsonKind::boolean: out.append(token.raw().front() == 't'); return true;
    case JsonKind::none: case JsonKind::null: out.append_null(); return true;
    default: break;
  }
  // clang-format on
  if (depth == variant_encoding::deepest) {
    json.fail("less nesting");
    return true;
  }
  const bool is_array = token.kind() == JsonKind::array;
  const auto mark = out.open();
  bool has_distinct_keys = true;
  for (bool more = json.enter(token); more; more = json.advance(token)) {
    is_array ? out.begin_element() : out.begin_member(json.name().text(scratch));
    has_distinct_keys &= add_value(out, json, json.value(), scratch, depth + 1);
  }
  if (is_array) out.close_array(mark);
  return (is_array || !out.try_close_object(mark)) && has_distinct_keys;
}

}  // namespace

bool append_variant(VariantBuilder& out, JsonCursor& json, JsonToken token, std::string& scratch) {
  return add_value(out, json, token, scratch, 0);
}

std::string_view parse_variant(VariantBuilder& out, std::string_view text) {
  JsonCursor json(text, {.single_quotes = false, .control_characters = false});
  std::string scratch;
  const bool has_distinct_keys = append_variant(out, json, json.value(), scratch);
  return json.failed() ? json.expected() : has_distinct_keys ? "" : "each key only once";
}

}  // namespace iskra::inline formats
