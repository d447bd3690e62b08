// SET and RESET.
#include <fmt/format.h>

#include "base/names.h"
#include "session/setting_table.h"
#include "session/statement.h"
#include "types/time_zone.h"

namespace iskra::inline session {
namespace {

/// Databricks has short names for two settings.
std::string full_key(const std::string& key, const Settings& settings) {
  const bool is_zone = same_name(key, "timezone");
  if (!is_zone && !same_name(key, "ansi_mode")) return key;
  std::string full = is_zone ? "spark.sql.session.timeZone" : "spark.sql.ansi.enabled";
  if (settings.dialect == Dialect::databricks) return full;
  throw Error("UNSUPPORTED_FEATURE.DATABRICKS_SETTING",
              fmt::format("`{}` does nothing in Apache Spark. Set `{}`, or use --dialect databricks.", key, full));
}

}  // namespace

Settings settings_of(const Options& options) {
  return {.mode = options.mode, .zone = TimeZone::named(options.time_zone), .dialect = options.dialect};
}

std::optional<std::string> setting_value(const Catalog& catalog, std::string_view key) {
  if (const auto found = catalog.properties.find(key); found != catalog.properties.end()) return found->second;
  if (const Setting* setting = find_setting(key)) return setting->get(catalog.settings);
  if (const std::string_view only = fixed_value(key); !only.empty()) return std::string(only);
  return std::nullopt;
}

std::string Statement::zone_name(const ast::Expression& zone) {
  constexpr std::int64_t widest = micros_per_second * 18 * 3600;
  const NodePtr value = evaluate(query_.bind_alone(zone));
  if (value->type.is(Kind::string) && !value->is_null()) return std::string(value->constant().as<std::string_view>());
  const std::int64_t micros = value->type.is(Kind::day_time) ? value->constant().as<std::int64_t>() : widest + 1;
  if (micros > widest || micros < -widest || micros % micros_per_second != 0) {
    throw Error("INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE",
                "A zone is a name, or an interval of whole seconds within 18 hours.", zone.span);
  }
  return offset_name(static_cast<std::int32_t>(micros / micros_per_second));
}

Stream Statement::operator()(const ast::Set& set) {
  const std::string key = full_key(set.key, catalog_.settings);
  std::optional<std::string> value = set.zone       ? zone_name(*set.zone)
                                     : set.is_local ? context_.options().time_zone
                                                    : set.value;
  if (value && key != set.key) std::erase(*value, '\'');
  if (value && catalog_.variables.contains(ascii_lower(key))) {
    throw Error("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET", fmt::format("`{}` is a variable; write SET VAR.", key));
  }
  if (value) {
    Settings settings = catalog_.settings;
    apply_setting(settings, key, *value);
    catalog_.settings = std::move(settings);
    constexpr std::string_view hive = "hivevar:";
    catalog_.properties.insert_or_assign(key.starts_with(hive) ? key.substr(hive.size()) : key, *value);
    return text_listing({"key", "value"}, {{key, *value}});
  }
  if (!key.empty())
    return text_listing({"key", "value"}, {{key, setting_value(catalog_, key).value_or("<undefined>")}});
  auto shown = catalog_.properties;
  for (const Setting& setting : implemented_settings()) shown.emplace(setting.key, setting.get(catalog_.settings));
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, text] : shown) rows.push_back({name, text});
  return text_listing({"key", "value"}, rows);
}

Stream Statement::operator()(const ast::Reset& reset) {
  const std::string key = full_key(reset.key, catalog_.settings);
  const Options& options = context_.options();
  const Settings initial = settings_of(options);
  for (const Setting& setting : implemented_settings()) {
    if (key.empty() || key == setting.key) setting.set(catalog_.settings, setting.get(initial));
  }
  // No value of this setting names the default mode.
  if (key.empty() || key == "spark.sql.ansi.enabled") catalog_.settings.mode = initial.mode;
  std::erase_if(catalog_.properties, [&](const auto& entry) { return key.empty() || key == entry.first; });
  catalog_.properties.insert(options.variables.begin(), options.variables.end());
  return nullptr;
}

}  // namespace iskra::inline session
