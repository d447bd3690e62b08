#pragma once

#include <iskra/error.h>

#include <atomic>
#include <cstddef>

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

}  // namespace iskra::inline base
