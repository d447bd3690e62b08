// Stops work that is cancelled or out of time.
#pragma once

#include <iskra/error.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace iskra::inline base {

/// Whether an error is a limit or a cancellation, which nothing may catch.
bool stops_the_query(const Error& error);

class QueryContext;

/// Throws where this thread's query is cancelled or out of time. Work that can take long calls it every few
/// milliseconds.
void check_interrupt();

/// Names the query that this thread works on, for as long as it lives. The thread holds it, since the loops that poll
/// lie far below any code that knows of queries.
class InterruptScope {
 public:
  explicit InterruptScope(QueryContext& context) : outer_(std::exchange(current_, &context)) {}
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope() { current_ = outer_; }

  /// Null outside any query.
  static QueryContext* current() { return running; }

 private:
  static inline thread_local QueryContext* running = nullptr;

  QueryContext*& current_ = running;
  QueryContext* outer_;
};

/// Steps of some tens of nanoseconds that pass between two checks.
inline constexpr std::size_t steps_between_checks = std::size_t{1} << 14;

/// Counts the steps of a loop.
class InterruptPoller {
 public:
  void step(std::size_t steps = 1) {
    if ((taken_ += steps) < steps_between_checks) [[likely]]
      return;
    taken_ = 0;
    check_interrupt();
  }

 private:
  std::size_t taken_ = 0;
};

/// Calls `work(i)` for each i in [begin, end).
template <class Integer, class Work>
void checked_loop(std::type_identity_t<Integer> begin, Integer end, Work work) {
  while (true) {
    const auto stop = static_cast<Integer>(begin + std::min<Integer>(end - begin, steps_between_checks));
#pragma GCC unroll 2
    for (; begin < stop; ++begin) work(begin);
    if (begin >= end) [[likely]]
      return;
    check_interrupt();
  }
}

/// Calls `work` with one piece of the bytes after another; there is at least one.
template <class Work>
void in_pieces(std::string_view bytes, Work work) {
  constexpr std::size_t most = 16 * steps_between_checks;
  for (; bytes.size() > most; bytes.remove_prefix(most)) {
    work(bytes.substr(0, most));
    check_interrupt();
  }
  work(bytes);
}

/// Copies bytes that may be very many, and gives their end.
char* checked_copy(const void* from, std::size_t size, void* to);

}  // namespace iskra::inline base
