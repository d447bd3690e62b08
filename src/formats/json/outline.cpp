#include "formats/json/outline.h"

namespace iskra::inline formats {

JsonOutline::JsonOutline(std::string_view text, const char* marked) : rest_(text) {
  JsonCursor json(text, {});
  add(json, marked);
  rest_ = {rest_.data(), json.position()};
}

void JsonOutline::add(JsonCursor& json, const char* marked) {
  json.peek();
  const char* start = json.position();
  JsonToken token = json.value();
  if (!token.opens()) {
    slots_.push_back({{rest_.data(), start}, token.kind(), token.raw().data() == marked});
    rest_.remove_prefix(static_cast<std::size_t>(json.position() - rest_.data()));
    return;
  }
  for (bool more = json.enter(token); more; more = json.advance(token)) {
    if (token.kind() == JsonKind::object) json.name();
    add(json, marked);
  }
}

bool JsonOutline::matches(std::string_view text, JsonToken& marked) const {
  if (rest_.empty()) return false;
  JsonCursor json = JsonCursor::inside(text);
  for (const Slot& slot : slots_) {
    if (!json.take_exactly(slot.before)) return false;
    JsonToken token = json.value();
    if (token.kind() != slot.kind) return false;
    if (slot.is_marked) marked = token;
  }
  return json.take_exactly(rest_);
}

}  // namespace iskra::inline formats
