#include "interrupt.h"

#include <unistd.h>

#include <atomic>
#include <utility>

namespace iskra {
namespace {

std::atomic<const CancelToken*> current_token = nullptr;
std::atomic<const char*> doomed_path = nullptr;

}  // namespace

InterruptGuard::InterruptGuard(const CancelToken& token) : previous_token_(current_token.exchange(&token)) {
  if (previous_token_ == nullptr) token.reset();
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { current_token.load()->cancel(); };
  sigaction(SIGINT, &action, &previous_);
}

InterruptGuard::~InterruptGuard() {
  sigaction(SIGINT, &previous_, nullptr);
  current_token = previous_token_;
}

TerminationGuard::TerminationGuard(std::string path) : path_(std::move(path)) {
  doomed_path = path_.c_str();
  struct sigaction action{};
  action.sa_handler = [](int number) {
    unlink(doomed_path);
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], nullptr, &previous_[i]);
    // A signal that is ignored, as under nohup, stays so.
    if (previous_[i].sa_handler == SIG_DFL) sigaction(signals[i], &action, nullptr);
  }
}

TerminationGuard::~TerminationGuard() {
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
}

}  // namespace iskra
