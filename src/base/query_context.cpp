#include "base/query_context.h"

namespace iskra::inline base {

std::int64_t QueryContext::now() {
  std::int64_t micros = now_.load();
  if (micros == not_yet) {
    const auto clock = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    now_.compare_exchange_strong(micros, options().now.value_or(clock).time_since_epoch().count());
  }
  return now_.load();
}

}  // namespace iskra::inline base
