// Spark's settings, and what iskra does about each.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "types/settings.h"

namespace iskra::inline session {

/// A setting that iskra follows.
struct Setting {
  std::string_view key;
  std::string (*get)(const Settings&);
  /// Throws for a value that it does not take.
  void (*set)(Settings&, std::string_view value);
};

std::span<const Setting> implemented_settings();
const Setting* find_setting(std::string_view key);
/// Spark's default for a setting that changes results and that iskra does not follow. It is empty for any other.
std::string_view fixed_value(std::string_view key);
/// Follows a setting, accepts it where it changes no result, or throws.
void apply_setting(Settings& settings, std::string_view key, std::string_view value);

}  // namespace iskra::inline session
