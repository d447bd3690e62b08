#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace iskra {

/// `ansi` and `legacy` are Spark's two modes. `standard` is `ansi`, but an array index with no element gives NULL.
enum class Mode : std::uint8_t { standard, ansi, legacy };

/// `databricks` is Apache Spark's SQL with Delta tables by default, any catalog, QUALIFY and `:` on JSON strings.
enum class Dialect : std::uint8_t { spark, databricks };

/// Work past a limit ends in a `LIMIT_EXCEEDED` error, which no `try_` function catches.
struct Limits {
  /// Levels of nesting in an expression, a type or a query.
  int nesting = 500;
  /// Bytes in one statement.
  std::size_t statement_size = std::size_t{4} << 20;
  /// Bytes that one statement or call of `evaluate` may hold at a time. Tables do not count.
  std::size_t memory = std::size_t{4} << 30;
  /// Time for one statement or call of `evaluate`.
  std::optional<std::chrono::duration<double>> timeout;
};

/// Stops running work from another thread or a signal handler. Copies share one flag, which stays set until `reset`.
class CancelToken {
 public:
  void cancel() const noexcept { flag_->store(true, std::memory_order_relaxed); }
  void reset() const noexcept { flag_->store(false, std::memory_order_relaxed); }
  [[nodiscard]] bool cancelled() const noexcept { return flag_->load(std::memory_order_relaxed); }

 private:
  std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

/// What stops one call, besides the limits and the token of its context.
struct CallLimits {
  std::optional<CancelToken> cancel = {};
  std::optional<std::chrono::steady_clock::time_point> deadline = {};
};

struct Options {
  Mode mode = Mode::standard;
  /// An IANA name such as `Europe/Paris`, or an offset such as `+02:00`.
  std::string time_zone = "UTC";
  /// Cores for one query. Results do not depend on it.
  int threads = 1;
  Limits limits = {};
  CancelToken cancel = {};
  /// Whether SQL text may read files.
  bool allow_files = false;
  /// Fixes `current_timestamp()`, for tests.
  std::optional<std::chrono::sys_time<std::chrono::microseconds>> now = {};
  /// Called now and then, from any thread, with a file that is being read and the share of it that is done.
  std::function<void(std::string_view file, double share)> on_progress = {};
  Dialect dialect = Dialect::spark;
  /// The values of `${name}` in statements.
  std::map<std::string, std::string> variables = {};
  /// Whether SQL text may write files.
  bool allow_writes = false;
};

}  // namespace iskra
