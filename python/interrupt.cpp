#include "interrupt.h"

#include <atomic>

namespace iskra::python {
namespace {

unsigned long main_thread = 0;
std::atomic<const CancelToken*> watched = nullptr;
struct sigaction python_action = {};

void on_interrupt(int signal) {
  if (const CancelToken* token = watched.load()) token->cancel();
  python_action.sa_handler(signal);
}

}  // namespace

void CancelOnInterrupt::set_main_thread(unsigned long identifier) { main_thread = identifier; }

CancelOnInterrupt::CancelOnInterrupt(const CancelToken& token) {
  // A stream's producer may call iskra from within iskra.
  if (PyThread_get_thread_ident() != main_thread || watched != nullptr) return;
  sigaction(SIGINT, nullptr, &python_action);
  const bool is_caught = python_action.sa_handler != SIG_IGN && python_action.sa_handler != SIG_DFL;
  if (!is_caught || (python_action.sa_flags & SA_SIGINFO) != 0) return;
  watched = token_ = &token;
  struct sigaction action = python_action;
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
}

CancelOnInterrupt::~CancelOnInterrupt() {
  if (token_ == nullptr) return;
  sigaction(SIGINT, &python_action, nullptr);
  watched = nullptr;
  token_->reset();
}

}  // namespace iskra::python
