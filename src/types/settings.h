#pragma once

#include <iskra/options.h>
#include <iskra/type.h>

#include <cstdint>
#include <memory>

namespace iskra::inline types {

class TimeZone;

/// What `SET` can change about the meaning of an expression. It is fixed when the expression is bound.
struct Settings {
  Mode mode = Mode::standard;
  std::shared_ptr<const TimeZone> zone;
  /// `spark.sql.mapKeyDedupPolicy` is LAST_WIN.
  bool last_key_wins = false;
  /// `spark.sql.cteRecursionLevelLimit` and `cteRecursionRowLimit`. A negative one is none.
  std::int64_t recursion_levels = 100;
  std::int64_t recursion_rows = 1'000'000;

  [[nodiscard]] bool is_legacy() const { return mode == Mode::legacy; }
};

}  // namespace iskra::inline types
