#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

#include "column/arena.h"
#include "types/deadline.h"
#include "types/scalars.h"

namespace iskra {

/// One statement or one call of `evaluate`: its limits and its clock. Its threads share it.
class Run : public Deadline {
 public:
  /// The options must outlive the run.
  explicit Run(const Options& options) : Deadline(options), budget_(options.limits.memory) {}

  /// The value of `current_timestamp()`, which is the same throughout the run.
  Timestamp now();

  Budget& budget() { return budget_; }

 private:
  static constexpr std::int64_t not_yet = std::numeric_limits<std::int64_t>::min();

  Budget budget_;
  std::atomic<std::int64_t> now_ = not_yet;
};

}  // namespace iskra
