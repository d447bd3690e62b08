#pragma once

#include <iskra/options.h>
#include <nanobind/nanobind.h>

#include <csignal>

namespace iskra::python {

/// While it lives on Python's main thread, Ctrl-C also cancels the token. Python's own handler only notes the signal.
class CancelOnInterrupt {
 public:
  explicit CancelOnInterrupt(const CancelToken& token);
  CancelOnInterrupt(const CancelOnInterrupt&) = delete;
  CancelOnInterrupt& operator=(const CancelOnInterrupt&) = delete;
  ~CancelOnInterrupt();

  /// Tells which thread is Python's main one.
  static void set_main_thread(unsigned long identifier);

 private:
  const CancelToken* token_ = nullptr;
};

/// Gives `work()`, computed without the GIL.
template <class Work>
auto interruptibly(const CancelToken& token, Work work) {
  const CancelOnInterrupt interrupt(token);
  const nanobind::gil_scoped_release release;
  return work();
}

}  // namespace iskra::python
