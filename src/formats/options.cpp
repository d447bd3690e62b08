#include "formats/options.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"

namespace iskra::inline formats {

FormatOptions::FormatOptions(std::initializer_list<std::pair<std::string_view, std::string_view>> options) {
  for (const auto& [key, value] : options) set(key, value);
}

void FormatOptions::set(std::string_view key, std::string_view value) { values_[ascii_lower(key)] = value; }

void FormatOptions::set_default(std::string_view key, std::string_view value) {
  values_.emplace(ascii_lower(key), value);
}

std::optional<std::string> FormatOptions::find(std::string_view key) const {
  const auto found = values_.find(ascii_lower(key));
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::string FormatOptions::text(std::string_view key, std::string_view fallback) const {
  return find(key).value_or(std::string(fallback));
}

bool FormatOptions::flag(std::string_view key, bool fallback) const {
  const auto value = find(key);
  if (!value) return fallback;
  if (same_name(*value, "true") || same_name(*value, "false")) return same_name(*value, "true");
  throw Error("INVALID_OPTIONS.VALUE", fmt::format("The option `{}` is true or false, not {}.", key, excerpt(*value)));
}

char FormatOptions::character(std::string_view key, char fallback) const {
  const auto value = find(key);
  if (!value) return fallback;
  if (value->size() <= 1) return value->empty() ? '\0' : value->front();
  throw Error("INVALID_OPTIONS.VALUE",
              fmt::format("The option `{}` is one ASCII character, not {}.", key, excerpt(*value)));
}

ParseMode FormatOptions::mode() const {
  // Spark takes a mode that it does not know for PERMISSIVE.
  const std::string name = text("mode", "");
  if (same_name(name, "failfast")) return ParseMode::fail_fast;
  return same_name(name, "dropmalformed") ? ParseMode::drop_malformed : ParseMode::permissive;
}

void FormatOptions::allow_only(std::string_view key, std::initializer_list<std::string_view> values) const {
  const auto value = find(key);
  if (!value || std::ranges::any_of(values, [&](auto allowed) { return same_name(*value, allowed); })) return;
  throw not_implemented(fmt::format("the option `{}` with the value {}", key, excerpt(*value)));
}

}  // namespace iskra::inline formats
