#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace iskra {

/// A line on a terminal's standard error that shows how long work has taken, and how much of a file it has read.
class Progress {
 public:
  /// Shows the line, after a moment, until the result is dropped.
  [[nodiscard]] std::jthread show();

  void report(std::string_view file, double share);
  /// Clears the line, and keeps it clear while the lock is held.
  [[nodiscard]] std::unique_lock<std::mutex> hide();

 private:
  void draw_until(const std::stop_token& stop);
  void clear();

  std::mutex mutex_;
  std::string file_;
  double share_ = 0;
  bool is_drawn_ = false;
};

}  // namespace iskra
