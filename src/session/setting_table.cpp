#include "session/setting_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "types/time_zone.h"

namespace iskra::inline session {
namespace {

constexpr std::string_view prefix = "spark.sql.";

[[noreturn]] void refuse_value(std::string_view reason, std::string_view value, std::string_view expected) {
  throw Error(fmt::format("INVALID_CONF_VALUE.{}", reason),
              fmt::format("This setting takes {}, not {}.", expected, excerpt(value)));
}

template <std::size_t count>
using Words = std::array<std::string_view, count>;

constexpr Words<2> booleans = {"false", "true"};
constexpr Words<2> duplicate_keys = {"EXCEPTION", "LAST_WIN"};
constexpr Words<2> timestamp_types = {"TIMESTAMP_LTZ", "TIMESTAMP_NTZ"};
constexpr Words<2> time_parsers = {"CORRECTED", "LEGACY"};
constexpr Words<2> overwrite_modes = {"STATIC", "DYNAMIC"};
constexpr Words<3> store_policies = {"ANSI", "LEGACY", "STRICT"};

std::size_t choose(std::span<const std::string_view> words, std::string_view value) {
  const auto found = std::ranges::find_if(words, [value](std::string_view word) { return same_name(word, value); });
  if (found != words.end()) return found - words.begin();
  refuse_value(words[0] == "false" ? "TYPE_MISMATCH" : "OUT_OF_RANGE_OF_OPTIONS", value,
               fmt::format("{}", fmt::join(words, " or ")));
}

/// The words name the member's values in order.
template <auto member, const auto& words = booleans>
constexpr Setting choice(std::string_view key) {
  return {key, [](const Settings& settings) { return std::string(words[static_cast<std::size_t>(settings.*member)]); },
          [](Settings& settings, std::string_view value) {
            settings.*member = static_cast<std::remove_reference_t<decltype(settings.*member)>>(choose(words, value));
          }};
}

template <std::int64_t Settings::* count>
constexpr Setting count_setting(std::string_view key) {
  return {key, [](const Settings& settings) { return fmt::to_string(settings.*count); },
          [](Settings& settings, std::string_view value) {
            const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.*count);
            if (error != std::errc() || end != value.end()) refuse_value("TYPE_MISMATCH", value, "a whole number");
          }};
}

constexpr std::array implemented = {
    Setting{"spark.sql.ansi.enabled", [](const Settings& settings) { return fmt::to_string(!settings.is_legacy()); },
            [](Settings& settings, std::string_view value) {
              settings.mode = choose(booleans, value) == 1 ? Mode::ansi : Mode::legacy;
            }},
    Setting{"spark.sql.session.timeZone", [](const Settings& settings) { return settings.zone->name(); },
            [](Settings& settings, std::string_view value) {
              settings.zone = TimeZone::find(value);
              if (!settings.zone) refuse_value("TIME_ZONE", value, "a zone such as 'Europe/Paris' or '+02:00'");
            }},
    choice<&Settings::has_double_quoted_names>("spark.sql.ansi.doubleQuotedIdentifiers"),
    choice<&Settings::is_case_sensitive>("spark.sql.caseSensitive"),
    count_setting<&Settings::recursion_levels>("spark.sql.cteRecursionLevelLimit"),
    count_setting<&Settings::recursion_rows>("spark.sql.cteRecursionRowLimit"),
    choice<&Settings::allows_precision_loss>("spark.sql.decimalOperations.allowPrecisionLoss"),
    choice<&Settings::has_legacy_size_of_null>("spark.sql.legacy.sizeOfNull"),
    choice<&Settings::has_legacy_time_patterns, time_parsers>("spark.sql.legacy.timeParserPolicy"),
    choice<&Settings::last_key_wins, duplicate_keys>("spark.sql.mapKeyDedupPolicy"),
    choice<&Settings::keeps_backslashes>("spark.sql.parser.escapedStringLiterals"),
    choice<&Settings::overwrites_dynamically, overwrite_modes>("spark.sql.sources.partitionOverwriteMode"),
    choice<&Settings::store_policy, store_policies>("spark.sql.storeAssignmentPolicy"),
    choice<&Settings::timestamp_is_ntz, timestamp_types>("spark.sql.timestampType"),
    choice<&Settings::substitutes_variables>("spark.sql.variable.substitute"),
};

// clang-format off
/// After `spark.sql.`: the settings that change results, with the only value that iskra follows.
constexpr auto fixed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ansi.enforceReservedKeywords", "false"}, {"ansi.relationPrecedence", "false"}, {"binaryOutputStyle", "none"},
    {"columnNameOfCorruptRecord", "_corrupt_record"}, {"crossJoin.enabled", "true"},
    {"files.ignoreCorruptFiles", "false"}, {"files.ignoreMissingFiles", "false"},
    {"function.concatBinaryAsString", "false"}, {"function.eltOutputAsString", "false"}, {"groupByAliases", "true"},
    {"groupByOrdinal", "true"}, {"icu.caseMappings.enabled", "true"}, {"jsonGenerator.ignoreNullFields", "true"},
    {"orderByOrdinal", "true"}, {"parquet.binaryAsString", "false"}, {"parquet.mergeSchema", "false"},
    {"parser.quotedRegexColumnNames", "false"}, {"sources.default", "parquet"}, {"timeType.enabled", "true"}});

/// After `spark.sql.`: the starts of the settings that change only how fast Spark is, or how it stores its files.
constexpr auto tuning = std::to_array<std::string_view>({
    "adaptive.", "autoBroadcastJoinThreshold", "broadcastTimeout", "cbo.", "codegen.", "constraintPropagation.", "debug.",
    "exchange.", "execution.arrow.", "files.maxPartition", "files.maxRecordsPerFile", "files.minPartitionNum",
    "files.openCostInBytes", "inMemoryColumnarStorage.", "join.", "leafNodeDefaultParallelism", "optimizer.",
    "parquet.compression.", "parquet.enableVectorizedReader", "parquet.filterPushdown", "shuffle.", "sources.bucketing.",
    "statistics.", "subexpressionElimination."});
// clang-format on

}  // namespace

std::span<const Setting> implemented_settings() { return implemented; }

const Setting* find_setting(std::string_view key) {
  const auto* setting = std::ranges::find(implemented, key, &Setting::key);
  return setting == implemented.end() ? nullptr : setting;
}

std::string_view fixed_value(std::string_view key) {
  for (const auto& [name, value] : fixed) {
    if (key.starts_with(prefix) && key.substr(prefix.size()) == name) return value;
  }
  return {};
}

void apply_setting(Settings& settings, std::string_view key, std::string_view value) {
  if (key == "spark.sql.legacy.timeParserPolicy" && same_name(value, "EXCEPTION"))
    throw not_implemented("timeParserPolicy=EXCEPTION");
  if (const Setting* setting = find_setting(key)) return setting->set(settings, value);
  // Any key outside `spark.sql.` is the user's own.
  const auto starts_key = [&](std::string_view start) { return key.substr(prefix.size()).starts_with(start); };
  if (!key.starts_with(prefix) || std::ranges::any_of(tuning, starts_key)) return;
  if (const std::string_view only = fixed_value(key); !only.empty()) {
    if (same_name(value, only)) return;
    throw not_implemented(fmt::format("the setting {}={}", key, value), {},
                          fmt::format("It follows Spark's default, {}.", only));
  }
  std::vector<std::string> keys;
  for (const Setting& setting : implemented) keys.emplace_back(setting.key.substr(prefix.size()));
  throw not_implemented(fmt::format("the setting `{}`", key), {}, suggestion(key.substr(prefix.size()), keys));
}

}  // namespace iskra::inline session
