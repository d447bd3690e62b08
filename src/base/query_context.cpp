#include "base/query_context.h"

#include <fmt/format.h>
#include <iskra/error.h>

namespace iskra::inline base {

void QueryContext::check_slowly() const {
  if (options_.cancel.cancelled() || (call_ != nullptr && call_->cancel && call_->cancel->cancelled()))
    throw Error("QUERY_CANCELLED", "The work was cancelled.");
  const auto& timeout = options_.limits.timeout;
  if (timeout && std::chrono::steady_clock::now() - started_ > *timeout) {
    throw Error(
        "LIMIT_EXCEEDED.TIMEOUT",
        fmt::format("This took more than the time limit of {} s (Limits::timeout, --timeout).", timeout->count()));
  }
  if (call_ != nullptr && call_->deadline && std::chrono::steady_clock::now() > *call_->deadline)
    throw Error("LIMIT_EXCEEDED.TIMEOUT", "The call's deadline has passed.");
}

std::int64_t QueryContext::now() {
  std::int64_t micros = now_.load();
  if (micros == not_yet) {
    const auto clock = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    now_.compare_exchange_strong(micros, options().now.value_or(clock).time_since_epoch().count());
  }
  return now_.load();
}

}  // namespace iskra::inline base
