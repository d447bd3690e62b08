#include "progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <utility>

#include "console.h"
#include "io/screen_text.h"

namespace iskra {

std::jthread Progress::show() {
  if (!is_terminal(STDERR_FILENO)) return {};
  report("", 0);
  return std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
}

void Progress::report(std::string_view file, double share) {
  const std::lock_guard lock(mutex_);
  file_ = file;
  share_ = share;
}

std::unique_lock<std::mutex> Progress::hide() {
  std::unique_lock lock(mutex_);
  clear();
  return lock;
}

void Progress::draw_until(const std::stop_token& stop) {
  using std::chrono::milliseconds;
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex_);
  for (milliseconds pause(1000); !sleep.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
       pause = milliseconds(200)) {
    std::string line =
        fmt::format("{:.1f} s", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!file_.empty()) append_printable(line, fmt::format(", {:.0f}% of {}", 100 * share_, file_));
    const std::size_t width = terminal_width(STDERR_FILENO);
    std::fprintf(stderr, "\r%s\x1B[K", cut_to_width(line, width > 1 ? width - 1 : line.size()).c_str());
    is_drawn_ = true;
  }
  clear();
}

void Progress::clear() {
  if (std::exchange(is_drawn_, false)) std::fputs("\r\x1B[K", stderr);
}

}  // namespace iskra
