#include "base/interrupt.h"

#include <fmt/format.h>

#include "base/query_context.h"

namespace iskra::inline base {

bool stops_the_query(const Error& error) {
  return error.condition().starts_with("LIMIT_EXCEEDED") || error.condition() == "QUERY_CANCELLED";
}

void check_interrupt() {
  const QueryContext* context = InterruptScope::current();
  if (context == nullptr) return;
  if (context->options().cancel.cancelled()) throw Error("QUERY_CANCELLED", "The work was cancelled.");
  const auto& timeout = context->options().limits.timeout;
  if (timeout && std::chrono::steady_clock::now() - context->started_ > *timeout) {
    throw Error(
        "LIMIT_EXCEEDED.TIMEOUT",
        fmt::format("This took more than the time limit of {} s (Limits::timeout, --timeout).", timeout->count()));
  }
}

char* checked_copy(const void* from, std::size_t size, void* to) {
  char* next = static_cast<char*>(to);
  in_pieces({static_cast<const char*>(from), size},
            [&next](std::string_view piece) { next += piece.copy(next, piece.size()); });
  return next;
}

}  // namespace iskra::inline base
