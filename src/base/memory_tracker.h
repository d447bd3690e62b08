#pragma once

#include <iskra/error.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace iskra::inline base {

/// The memory that one statement may hold. Its threads share it.
class MemoryTracker {
 public:
  explicit MemoryTracker(std::size_t limit) : limit_(limit) {}

  /// Throws `LIMIT_EXCEEDED.MEMORY` where `bytes` more would not fit. `charge` also takes them.
  void require(std::size_t bytes) const;
  void charge(std::size_t bytes);
  void refund(std::size_t bytes) noexcept { used_.fetch_sub(bytes, std::memory_order_relaxed); }
  [[nodiscard]] std::size_t limit() const { return limit_; }

 private:
  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

bool is_out_of_memory(const Error& error);

/// Calls `work(count)` for the next of `remaining` rows, and gives the count. Where they pass the memory limit, it
/// lowers `most_rows` and tries again, so that only a single row can fail.
template <class Work>
std::int32_t fit_in_memory(std::int32_t& most_rows, std::int64_t remaining, Work work) {
  while (true) {
    const auto count = static_cast<std::int32_t>(std::min<std::int64_t>(most_rows, remaining));
    try {
      work(count);
      return count;
    } catch (const Error& error) {
      if (count == 1 || !is_out_of_memory(error)) throw;
      most_rows = (count + 3) / 4;
    }
  }
}

}  // namespace iskra::inline base
