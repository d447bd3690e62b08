// Stops work that is cancelled or out of time.
#pragma once

#include <iskra/error.h>
#include <iskra/options.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace iskra {

/// Whether an error is a limit or a cancellation, which nothing may catch.
bool stops_the_run(const Error& error);

class Deadline {
 public:
  /// The clock starts now. The options must outlive the deadline.
  explicit Deadline(const Options& options) : options_(options) {
    if (options.limits.timeout) started_ = std::chrono::steady_clock::now();
  }

  /// Throws where the work is cancelled or out of time. Work that can take long calls it every few milliseconds.
  void check() const {
    if (options_.limits.timeout || options_.cancel.cancelled()) [[unlikely]]
      check_slowly();
  }

  [[nodiscard]] const Options& options() const { return options_; }

 private:
  void check_slowly() const;

  const Options& options_;
  std::chrono::steady_clock::time_point started_;
};

/// While it lives, the loops below check this deadline on this thread, however deep they lie.
class Watch {
 public:
  explicit Watch(const Deadline& deadline) : outer_(std::exchange(current_, &deadline)) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { current_ = outer_; }

  [[gnu::cold]] static void check();
  /// Null outside any work.
  static const Deadline* current() { return watched; }

 private:
  static inline thread_local const Deadline* watched = nullptr;

  const Deadline*& current_ = watched;
  const Deadline* outer_;
};

/// Steps of some tens of nanoseconds that pass between two checks.
inline constexpr std::size_t steps_between_checks = std::size_t{1} << 14;

/// Counts the steps of a loop.
class Pace {
 public:
  void step(std::size_t steps = 1) {
    if ((taken_ += steps) < steps_between_checks) [[likely]]
      return;
    taken_ = 0;
    Watch::check();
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
    Watch::check();
  }
}

/// Calls `work` with one piece of the bytes after another; there is at least one.
template <class Work>
void in_pieces(std::string_view bytes, Work work) {
  constexpr std::size_t most = 16 * steps_between_checks;
  for (; bytes.size() > most; bytes.remove_prefix(most)) {
    work(bytes.substr(0, most));
    Watch::check();
  }
  work(bytes);
}

/// Copies bytes that may be very many, and gives their end.
char* checked_copy(const void* from, std::size_t size, void* to);

}  // namespace iskra
