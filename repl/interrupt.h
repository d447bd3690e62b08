#pragma once

#include <iskra/options.h>

#include <csignal>

namespace iskra {

/// While it lives, Ctrl-C sets the token and interrupts a read, instead of ending the program.
class InterruptGuard {
 public:
  /// Resets the token, which must outlive the guard.
  explicit InterruptGuard(const CancelToken& token);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  struct sigaction previous_ {};
  const CancelToken* previous_token_;
};

}  // namespace iskra
