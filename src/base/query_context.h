#pragma once

#include <iskra/options.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>

#include "base/arena.h"
#include "base/interrupt.h"

namespace iskra::inline base {

/// One statement or one call of `evaluate`: its limits and its clock. Its threads share it.
class QueryContext {
 public:
  /// The timeout counts from now. The options must outlive the context.
  explicit QueryContext(const Options& options) : options_(options), tracker_(options.limits.memory) {
    if (options.limits.timeout) started_ = std::chrono::steady_clock::now();
  }

  /// The microseconds of `current_timestamp()`, which are the same throughout the query.
  std::int64_t now();

  [[nodiscard]] const Options& options() const { return options_; }
  MemoryTracker& tracker() { return tracker_; }

 private:
  friend void check_interrupt();

  static constexpr std::int64_t not_yet = std::numeric_limits<std::int64_t>::min();

  const Options& options_;
  std::chrono::steady_clock::time_point started_;
  MemoryTracker tracker_;
  std::atomic<std::int64_t> now_ = not_yet;
};

}  // namespace iskra::inline base
