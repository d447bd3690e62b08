#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "exec/execution.h"
#include "io/split.h"

namespace iskra::inline exec {

/// Some rows of a batch, or the error that stands in the source after the rows before.
struct Morsel {
  /// Its place in the order of the rows, counted from 0.
  std::int64_t ticket = 0;
  std::shared_ptr<const Batch> batch;
  Index first = 0;
  Index rows = 0;
  std::exception_ptr error;
};

/// Cuts a source into morsels, in order, with fewer rows where their arrays are long. A thread that finds none ready
/// reads ahead in a later split.
class MorselQueue {
 public:
  MorselQueue(Splits splits, Execution& execution, OperatorProfile* profile);

  /// Nothing at the end. Until `share`, a morsel is valid only until the next call. `on_claim` learns the ticket
  /// before any thread can get a later one.
  std::optional<Morsel> next(Index most_rows, const std::function<void(std::int64_t)>& on_claim = {});

  [[nodiscard]] std::size_t split_count() const { return splits_.size(); }
  /// Only until `share`.
  [[nodiscard]] std::int64_t next_ticket() const { return next_ticket_; }

  /// Whether the work has lasted long enough to pay for other threads, and some is left.
  [[nodiscard]] bool wants_helpers();
  /// Lets several threads call `next` from now on.
  void share();

 private:
  struct Piece {
    Morsel rest;
    Index fitting_rows = 1;
  };

  struct OpenSplit {
    Split read;
    std::deque<Piece> pieces;
    /// What the pieces weigh, in elements.
    double weight = 0;
    bool is_busy = false;
    bool is_done = false;
  };

  OpenSplit* split_to_read();
  void read(OpenSplit& split, std::unique_lock<std::mutex>& lock);
  void own(Morsel& morsel) const noexcept;
  Morsel cut(Index most_rows);

  Splits splits_;
  Execution& execution_;
  OperatorProfile* profile_;
  std::chrono::steady_clock::time_point started_;
  bool is_shared_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<OpenSplit> open_;
  std::size_t next_split_ = 0;
  std::int64_t next_ticket_ = 0;
  bool has_failed_ = false;
};

}  // namespace iskra::inline exec
