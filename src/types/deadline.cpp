#include "types/deadline.h"

#include <fmt/format.h>

namespace iskra {

bool stops_the_run(const Error& error) {
  return error.condition().starts_with("LIMIT_EXCEEDED") || error.condition() == "QUERY_CANCELLED";
}

void Deadline::check_slowly() const {
  if (options_.cancel.cancelled()) throw Error("QUERY_CANCELLED", "The work was cancelled.");
  const auto& timeout = options_.limits.timeout;
  if (timeout && std::chrono::steady_clock::now() - started_ > *timeout) {
    throw Error(
        "LIMIT_EXCEEDED.TIMEOUT",
        fmt::format("This took more than the time limit of {} s (Limits::timeout, --timeout).", timeout->count()));
  }
}

void Watch::check() {
  if (watched != nullptr) watched->check();
}

char* checked_copy(const void* from, std::size_t size, void* to) {
  char* next = static_cast<char*>(to);
  in_pieces({static_cast<const char*>(from), size},
            [&next](std::string_view piece) { next += piece.copy(next, piece.size()); });
  return next;
}

}  // namespace iskra
