#include "base/interrupt.h"

#include <fmt/format.h>

#include "base/query_context.h"

namespace iskra::inline base {

bool stops_the_query(const Error& error) {
  return error.condition().starts_with("LIMIT_EXCEEDED") || error.condition() == "QUERY_CANCELLED";
}

void check_interrupt() {
  if (const QueryContext* context = InterruptScope::current()) context->check();
}

char* checked_copy(const void* from, std::size_t size, void* to) {
  char* next = static_cast<char*>(to);
  in_pieces({static_cast<const char*>(from), size},
            [&next](std::string_view piece) { next += piece.copy(next, piece.size()); });
  return next;
}

}  // namespace iskra::inline base
