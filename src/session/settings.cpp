// SET and RESET, and session variables.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/names.h"
#include "bind/assignment.h"
#include "expr/program.h"
#include "session/statement.h"
#include "types/time_zone.h"

namespace iskra::inline session {
namespace {

[[noreturn]] void refuse_value(std::string_view reason, std::string_view value, std::string_view expected) {
  throw Error(fmt::format("INVALID_CONF_VALUE.{}", reason),
              fmt::format("This setting takes {}, not {}.", expected, excerpt(value)));
}

struct Setting {
  std::string_view key;
  std::string (*get)(const Settings&);
  void (*set)(Settings&, std::string_view value);
  void (*reset)(Settings&, const Settings& initial);
};

template <std::int64_t Settings::*count>
constexpr Setting count_setting(std::string_view key) {
  return {key, [](const Settings& settings) { return fmt::to_string(settings.*count); },
          [](Settings& settings, std::string_view value) {
            const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.*count);
            if (error != std::errc() || end != value.end()) refuse_value("TYPE_MISMATCH", value, "a whole number");
          },
          [](Settings& settings, const Settings& initial) { settings.*count = initial.*count; }};
}

constexpr std::array implemented = {
    Setting{"spark.sql.ansi.enabled", [](const Settings& settings) { return fmt::to_string(!settings.is_legacy()); },
            [](Settings& settings, std::string_view value) {
              if (!same_name(value, "true") && !same_name(value, "false"))
                refuse_value("TYPE_MISMATCH", value, "true or false");
              settings.mode = same_name(value, "true") ? Mode::ansi : Mode::legacy;
            },
            [](Settings& settings, const Settings& initial) { settings.mode = initial.mode; }},
    Setting{"spark.sql.mapKeyDedupPolicy",
            [](const Settings& settings) { return std::string(settings.last_key_wins ? "LAST_WIN" : "EXCEPTION"); },
            [](Settings& settings, std::string_view value) {
              if (!same_name(value, "LAST_WIN") && !same_name(value, "EXCEPTION")) {
                refuse_value("OUT_OF_RANGE_OF_OPTIONS", value, "EXCEPTION or LAST_WIN");
              }
              settings.last_key_wins = same_name(value, "LAST_WIN");
            },
            [](Settings& settings, const Settings& initial) { settings.last_key_wins = initial.last_key_wins; }},
    Setting{"spark.sql.session.timeZone", [](const Settings& settings) { return settings.zone->name(); },
            [](Settings& settings, std::string_view value) {
              settings.zone = TimeZone::find(value);
              if (!settings.zone) refuse_value("TIME_ZONE", value, "a zone such as 'Europe/Paris' or '+02:00'");
            },
            [](Settings& settings, const Settings& initial) { settings.zone = initial.zone; }},
    count_setting<&Settings::recursion_levels>("spark.sql.cteRecursionLevelLimit"),
    count_setting<&Settings::recursion_rows>("spark.sql.cteRecursionRowLimit"),
};

/// After `spark.sql.`: the starts of the settings that change only how fast Spark is.
constexpr std::array<std::string_view, 19> tuning = {"adaptive.",
                                                     "autoBroadcastJoinThreshold",
                                                     "broadcastTimeout",
                                                     "cbo.",
                                                     "codegen.",
                                                     "constraintPropagation.",
                                                     "exchange.",
                                                     "execution.arrow.",
                                                     "files.maxPartition",
                                                     "files.minPartitionNum",
                                                     "files.openCostInBytes",
                                                     "inMemoryColumnarStorage.",
                                                     "join.",
                                                     "leafNodeDefaultParallelism",
                                                     "optimizer.dynamicPartitionPruning.",
                                                     "parquet.enableVectorizedReader",
                                                     "parquet.filterPushdown",
                                                     "shuffle.",
                                                     "subexpressionElimination."};

const Setting* find_setting(std::string_view key) {
  const auto* setting = std::ranges::find(implemented, key, &Setting::key);
  return setting == implemented.end() ? nullptr : setting;
}

/// Any key outside `spark.sql.` is the user's own.
void refuse_unknown(std::string_view key) {
  constexpr std::string_view prefix = "spark.sql.";
  const auto starts_key = [&](std::string_view start) { return key.substr(prefix.size()).starts_with(start); };
  if (find_setting(key) != nullptr || !key.starts_with(prefix) || std::ranges::any_of(tuning, starts_key)) return;
  std::vector<std::string> keys;
  for (const Setting& setting : implemented) keys.emplace_back(setting.key);
  throw not_implemented(fmt::format("the setting `{}`", key), {}, suggestion(key, keys));
}

}  // namespace

Settings settings_of(const Options& options) {
  return {.mode = options.mode, .zone = TimeZone::named(options.time_zone)};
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
  auto properties = catalog_.properties;
  Settings settings = catalog_.settings;
  const std::optional<std::string> value = set.zone       ? zone_name(*set.zone)
                                           : set.is_local ? context_.options().time_zone
                                                          : set.value;
  refuse_unknown(set.key);
  if (value && catalog_.variables.contains(ascii_lower(set.key))) {
    throw Error("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET",
                fmt::format("`{}` is a variable; write SET VAR.", set.key));
  }
  if (value) properties.insert_or_assign(set.key, *value);
  if (const Setting* setting = find_setting(set.key); setting != nullptr && value) setting->set(settings, *value);

  auto shown = properties;
  for (const Setting& setting : implemented) shown.emplace(setting.key, setting.get(settings));
  if (!set.key.empty()) shown = {*shown.emplace(set.key, "<undefined>").first};
  std::vector<std::vector<std::string>> rows;
  for (const auto& [key, text] : shown) rows.push_back({key, text});
  Stream result = text_listing({"key", "value"}, rows);
  catalog_.properties = std::move(properties);
  catalog_.settings = std::move(settings);
  return result;
}

Stream Statement::operator()(const ast::Reset& reset) {
  refuse_unknown(reset.key);
  const Settings initial = settings_of(context_.options());
  for (const Setting& setting : implemented) {
    if (reset.key.empty() || reset.key == setting.key) setting.reset(catalog_.settings, initial);
  }
  std::erase_if(catalog_.properties, [&](const auto& entry) { return reset.key.empty() || reset.key == entry.first; });
  return nullptr;
}

Stream Statement::operator()(const ast::Declare& declare) {
  const std::string name = ascii_lower(declare.name);
  if (catalog_.variables.contains(name) && declare.if_exists == ast::IfExists::fail) {
    throw Error("VARIABLE_ALREADY_EXISTS",
                fmt::format("`{}` exists already. Write SET VAR or DECLARE OR REPLACE.", name));
  }
  const NodePtr value = declare.value ? query_.bind_alone(*declare.value) : make_null();
  if (value->has_subquery)
    throw Error("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "DEFAULT takes no subquery. Write SET VAR.",
                declare.value->span);
  const Type type = declare.type.value_or(value->type);
  catalog_.variables.insert_or_assign(
      name, Variable{type, compute_constant(assign(query_.binder(), value, type, span_), context_), declare.value});
  return nullptr;
}

Stream Statement::operator()(const ast::SetVariables& set) {
  // Each value sees those before it.
  ColumnBindings assigned;
  const std::vector<NodePtr> row = set.query ? only_row(query_.query(*set.query)) : std::vector<NodePtr>();
  if (set.query && row.size() != set.assignments.size()) {
    throw Error("ASSIGNMENT_ARITY_MISMATCH", fmt::format("There are {} variables, but the query gives {} columns.",
                                                         set.assignments.size(), row.size()));
  }
  std::map<Variable*, NodePtr> values;
  for (const auto& [name, written] : set.assignments) {
    const auto found = catalog_.variables.find(ascii_lower(name));
    if (found == catalog_.variables.end())
      throw Error("UNRESOLVED_VARIABLE", fmt::format("There is no variable `{}`.", name));
    Variable& variable = found->second;
    const auto* word = written ? written->as<ast::Name>() : nullptr;
    const bool resets = word != nullptr && word->parts.size() == 1 && same_name(word->parts[0], "default");
    const ast::ExpressionPtr& source = resets ? variable.fallback : written;
    NodePtr value = set.query ? row[assigned.size()] : source ? query_.bind_alone(*source, assigned) : make_null();
    value = evaluate(assign(query_.binder(), value, variable.type, written ? written->span : span_));
    assigned.push_back({{}, name, value});
    if (!values.emplace(&variable, value).second) {
      throw Error("DUPLICATE_ASSIGNMENTS", fmt::format("`{}` is set twice.", name));
    }
  }
  for (auto& [variable, value] : values) variable->value = std::move(value);
  return nullptr;
}

}  // namespace iskra::inline session
