#include "interrupt.h"

#include <atomic>

namespace iskra {
namespace {

std::atomic<const CancelToken*> current_token = nullptr;

}  // namespace

InterruptGuard::InterruptGuard(const CancelToken& token) : previous_token_(current_token.exchange(&token)) {
  if (previous_token_ == nullptr) token.reset();
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { current_token.load()->cancel(); };
  sigaction(SIGINT, &action, &previous_);
}

InterruptGuard::~InterruptGuard() {
  sigaction(SIGINT, &previous_, nullptr);
  current_token = previous_token_;
}

}  // namespace iskra
