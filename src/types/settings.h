#pragma once

#include <iskra/options.h>
#include <iskra/type.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/names.h"

namespace iskra::inline types {

class TimeZone;

/// The casts that INSERT makes by itself.
enum class StorePolicy : std::uint8_t { ansi, legacy, strict };

/// What `SET` and `USE` can change about the meaning of a statement. It is fixed when the expression is bound.
struct Settings {
  Mode mode = Mode::standard;
  std::shared_ptr<const TimeZone> zone;
  /// `spark.sql.mapKeyDedupPolicy` is LAST_WIN.
  bool last_key_wins = false;
  /// `spark.sql.cteRecursionLevelLimit` and `cteRecursionRowLimit`. A negative one is none.
  std::int64_t recursion_levels = 100;
  std::int64_t recursion_rows = 1'000'000;
  Dialect dialect = Dialect::spark;
  /// Where a name without them is looked for.
  std::string current_catalog = "spark_catalog";
  std::string current_schema = "default";
  // The table in src/session/setting_table.cpp has Spark's keys for these.
  bool is_case_sensitive = false;
  bool timestamp_is_ntz = false;
  bool has_legacy_time_patterns = false;
  bool allows_precision_loss = true;
  bool has_legacy_size_of_null = true;
  bool has_double_quoted_names = false;
  bool keeps_backslashes = false;
  bool substitutes_variables = true;
  bool overwrites_dynamically = false;
  StorePolicy store_policy = StorePolicy::ansi;

  [[nodiscard]] bool is_legacy() const { return mode == Mode::legacy; }
  /// What the word TIMESTAMP means.
  [[nodiscard]] Kind timestamp_kind() const { return timestamp_is_ntz ? Kind::timestamp_ntz : Kind::timestamp; }
  /// Whether two names of columns, fields or tables are the same.
  [[nodiscard]] bool names_match(std::string_view left, std::string_view right) const {
    return is_case_sensitive ? left == right : same_name(left, right);
  }
  /// The form in which a name is kept in a map.
  [[nodiscard]] std::string name_key(std::string_view name) const {
    return is_case_sensitive ? std::string(name) : ascii_lower(name);
  }
};

}  // namespace iskra::inline types
