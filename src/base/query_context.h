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
  /// The timeout counts from now. The options and the call's limits must outlive the context.
  explicit QueryContext(const Options& options, const CallLimits* call = nullptr)
      : options_(options), call_(call), tracker_(options.limits.memory) {
    if (options.limits.timeout) started_ = std::chrono::steady_clock::now();
  }

  /// The microseconds of `current_timestamp()`, which are the same throughout the query.
  std::int64_t now();

  [[nodiscard]] const Options& options() const { return options_; }
  MemoryTracker& tracker() { return tracker_; }

  /// Throws where the work is cancelled or out of time.
  void check() const {
    if (options_.cancel.cancelled() || options_.limits.timeout ||
        (call_ != nullptr && (call_->cancel || call_->deadline)))
      check_slowly();
  }

 private:
  void check_slowly() const;

  static constexpr std::int64_t not_yet = std::numeric_limits<std::int64_t>::min();

  const Options& options_;
  const CallLimits* call_;
  std::chrono::steady_clock::time_point started_;
  MemoryTracker tracker_;
  std::atomic<std::int64_t> now_ = not_yet;
};

}  // namespace iskra::inline base
