#pragma once

#include <array>
#include <string_view>

#include "session/session.h"

namespace iskra {

/// A path through the engine. All of them must give the same answers.
struct Replay {
  std::string_view name;
  Tuning tuning = {};
  /// 0 leaves the number that the options have.
  int threads = 0;
  bool simd = true;
};

inline constexpr auto replays = std::to_array<Replay>({
    {.name = "plain"},
    {.name = "batch-1", .tuning = {.batch_rows = 1}, .threads = 1},
    {.name = "batch-3", .tuning = {.batch_rows = 3}, .threads = 1},
    {.name = "no-rewrites", .tuning = {.rewrites = false}},
    {.name = "two-threads", .tuning = {.batch_rows = 2, .eager_threads = true}, .threads = 2},
    {.name = "no-simd", .simd = false},
});

}  // namespace iskra
