#pragma once

#include <chrono>

#include "exec/profile.h"
#include "exec/task_scheduler.h"

namespace iskra::inline exec {

/// Other ways to the same results, which tests compare.
struct Tuning {
  /// The most rows in a batch, unless a filter leaves few of them.
  Index batch_rows = 4096;
  /// Whether constants are folded, invariants hoisted out of lambdas, and joins ordered and filtered early.
  bool rewrites = true;
  /// Whether even the smallest input is shared among the threads.
  bool eager_threads = false;
};

/// What the operators of one run of a plan share.
struct Execution {
  QueryContext& context;
  Tuning tuning;
  TaskScheduler scheduler;
  Profile* profile = nullptr;

  /// Whether work on so many rows pays for waking the helpers.
  [[nodiscard]] bool is_worth_threads(std::int64_t rows) const {
    return scheduler.threads() > 1 && (tuning.eager_threads || rows >= 1 << 15);
  }

  /// Calls `work(i)` for each i below `count`, on all threads if the work is on enough rows.
  void for_each(std::size_t count, std::int64_t rows, const std::function<void(std::size_t)>& work) {
    if (is_worth_threads(rows)) return scheduler.parallel_for(count, work);
    for (std::size_t i = 0; i < count; ++i) work(i);
  }
};

}  // namespace iskra::inline exec
