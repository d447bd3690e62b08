#include "base/memory_tracker.h"

#include <fmt/format.h>

namespace iskra::inline base {
namespace {

[[noreturn]] void refuse(std::size_t limit) {
  throw Error(
      "LIMIT_EXCEEDED.MEMORY",
      fmt::format("This needs more than the memory limit of {} bytes (Limits::memory, --memory-limit).", limit));
}

}  // namespace

void MemoryTracker::require(std::size_t bytes) const {
  if (bytes > limit_ || used_.load(std::memory_order_relaxed) > limit_ - bytes) refuse(limit_);
}

void MemoryTracker::charge(std::size_t bytes) {
  require(bytes);
  used_.fetch_add(bytes, std::memory_order_relaxed);
}

bool is_out_of_memory(const Error& error) { return error.condition() == "LIMIT_EXCEEDED.MEMORY"; }

}  // namespace iskra::inline base
