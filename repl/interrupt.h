#pragma once

#include <iskra/options.h>

#include <array>
#include <csignal>
#include <string>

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
  struct sigaction previous_{};
  const CancelToken* previous_token_;
};

/// While it lives, a signal that ends the program first removes a file. There is one such guard at a time.
class TerminationGuard {
 public:
  explicit TerminationGuard(std::string path);
  TerminationGuard(const TerminationGuard&) = delete;
  TerminationGuard& operator=(const TerminationGuard&) = delete;
  ~TerminationGuard();

 private:
  static constexpr std::array signals = {SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGXFSZ};

  std::string path_;
  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace iskra
