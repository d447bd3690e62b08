#pragma once

#include <iskra/options.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>

#include "column/arena.h"
#include "types/scalars.h"

namespace iskra {

/// One statement or one call of `evaluate`: its limits and its clock. Its threads share it.
class Run {
 public:
  /// The options must outlive the run.
  explicit Run(const Options& options) : options_(options), budget_(options.limits.memory) {
    if (options.limits.timeout) started_ = std::chrono::steady_clock::now();
  }

  /// Throws where the run is cancelled or out of time. Work that can take long calls it every few milliseconds.
  void check() const {
    if (options_.limits.timeout || options_.cancel.cancelled()) [[unlikely]]
      check_slowly();
  }

  /// The value of `current_timestamp()`, which is the same throughout the run.
  Timestamp now();

  Budget& budget() { return budget_; }
  [[nodiscard]] const Options& options() const { return options_; }

 private:
  static constexpr std::int64_t not_yet = std::numeric_limits<std::int64_t>::min();

  void check_slowly() const;

  const Options& options_;
  Budget budget_;
  std::chrono::steady_clock::time_point started_;
  std::atomic<std::int64_t> now_ = not_yet;
};

}  // namespace iskra
