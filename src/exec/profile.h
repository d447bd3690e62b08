// What EXPLAIN ANALYZE measures.
#pragma once

#include <atomic>
#include <chrono>
#include <map>

#include "plan/plan.h"

namespace iskra::inline exec {

struct OperatorProfile {
  std::atomic<std::int64_t> rows = 0;
  /// The sum over all threads.
  std::atomic<std::int64_t> nanoseconds = 0;
};

/// An operator that never ran has no entry.
using Profile = std::map<const Plan*, OperatorProfile>;

/// Adds the time for which it lives to a profile, if there is one.
class Stopwatch {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Stopwatch(OperatorProfile* profile)
      : profile_(profile), start_(profile != nullptr ? Clock::now() : Clock::time_point()) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (profile_ != nullptr) profile_->nanoseconds += std::chrono::nanoseconds(Clock::now() - start_).count();
  }

 private:
  OperatorProfile* profile_;
  Clock::time_point start_;
};

}  // namespace iskra::inline exec
