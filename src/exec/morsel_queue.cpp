#include "exec/morsel_queue.h"

#include <algorithm>

namespace iskra::inline exec {
namespace {

/// A morsel with so many elements stays in the cache.
constexpr double cached_elements = 1 << 14;
/// A split is read no further ahead than this many elements of a column.
constexpr double elements_ahead = 1 << 20;

/// The elements in a column's longest arrays, counting those of inner arrays at their mean length.
double elements_in(const Vector& column) {
  double most = column.size;
  if (column.storage == Storage::record) {
    for (std::size_t i = 0; i < column.child_count; ++i) most = std::max(most, elements_in(column.field(i)));
  } else if (column.storage == Storage::list && column.size > 0 && column.elements().size > 0) {
    std::int64_t total = column.is_packed() ? column.ends[column.size - 1] - column.starts()[0] : 0;
    for (Index row = 0; !column.is_packed() && row < column.size; ++row) total += column.length(row);
    const Vector& elements = column.elements();
    const bool is_cheap = elements.storage != Storage::list || elements.is_packed();
    most = std::max(most, static_cast<double>(total) * (is_cheap ? elements_in(elements) / elements.size : 1));
  }
  return most;
}

Index fitting_rows(const Batch& batch) {
  double elements = batch.rows;
  for (const Vector& column : batch.columns) elements = std::max(elements, elements_in(column));
  return static_cast<Index>(std::max(1.0, cached_elements * batch.rows / elements));
}

}  // namespace

MorselQueue::MorselQueue(Splits splits, Execution& execution, OperatorProfile* profile)
    : splits_(std::move(splits)), execution_(execution), profile_(profile) {
  if (execution.scheduler.threads() > 1) started_ = std::chrono::steady_clock::now();
}

bool MorselQueue::wants_helpers() {
  constexpr std::chrono::microseconds patience(100);
  if (execution_.scheduler.threads() == 1 || is_shared_) return false;
  if (execution_.tuning.eager_threads) return true;
  const bool has_splits_left = next_split_ < splits_.size();
  return (has_splits_left ? next_ticket_ > 0 : next_ticket_ > 2) &&
         std::chrono::steady_clock::now() - started_ > patience;
}

void MorselQueue::share() {
  is_shared_ = true;
  for (OpenSplit& split : open_) {
    for (Piece& piece : split.pieces) own(piece.rest);
  }
}

void MorselQueue::own(Morsel& morsel) const noexcept {
  if (!morsel.batch || morsel.batch->owner) return;
  try {
    morsel.batch = std::make_shared<const Batch>(owned_copy(*morsel.batch, &execution_.context.tracker()));
  } catch (...) {
    morsel = {.error = std::current_exception()};
  }
}

std::optional<Morsel> MorselQueue::next(Index most_rows, const std::function<void(std::int64_t)>& on_claim) {
  std::unique_lock lock(mutex_);
  while (!has_failed_) {
    if (!open_.empty() && !open_.front().pieces.empty()) {
      Morsel morsel = cut(most_rows);
      if (on_claim) on_claim(morsel.ticket);
      return morsel;
    }
    if (!open_.empty() && open_.front().is_done) {
      open_.pop_front();
    } else if (OpenSplit* split = split_to_read()) {
      read(*split, lock);
    } else if (open_.empty()) {
      break;
    } else {
      changed_.wait(lock);
    }
  }
  return std::nullopt;
}

MorselQueue::OpenSplit* MorselQueue::split_to_read() {
  for (OpenSplit& split : open_) {
    if (!split.is_busy && !split.is_done && split.weight < elements_ahead) return &split;
  }
  if (next_split_ == splits_.size() || std::ssize(open_) >= 2 * std::ptrdiff_t{execution_.scheduler.threads()})
    return nullptr;
  return &open_.emplace_back(OpenSplit{std::move(splits_[next_split_++])});
}

void MorselQueue::read(OpenSplit& split, std::unique_lock<std::mutex>& lock) {
  Piece piece;
  split.is_busy = true;
  lock.unlock();
  bool is_done = true;
  try {
    const Stopwatch stopwatch(profile_);
    std::optional<Batch> batch = split.read();
    is_done = !batch;
    if (batch && batch->rows > 0) {
      piece = {{.rows = batch->rows}, fitting_rows(*batch)};
      piece.rest.batch = std::make_shared<const Batch>(std::move(*batch));
      if (is_shared_) own(piece.rest);
    }
  } catch (...) {
    piece = {{.error = std::current_exception()}};
  }
  if (is_done) split.read = nullptr;
  lock.lock();
  split.is_busy = false;
  split.is_done = is_done || piece.rest.error;
  changed_.notify_all();
  if (!piece.rest.batch && !piece.rest.error) return;
  split.weight += cached_elements * piece.rest.rows / piece.fitting_rows;
  split.pieces.push_back(std::move(piece));
}

Morsel MorselQueue::cut(Index most_rows) {
  OpenSplit& split = open_.front();
  auto& [rest, fitting_rows] = split.pieces.front();
  Morsel morsel = rest;
  morsel.ticket = next_ticket_++;
  morsel.rows = std::min({most_rows, fitting_rows, rest.rows});
  rest.first += morsel.rows;
  rest.rows -= morsel.rows;
  split.weight -= cached_elements * morsel.rows / fitting_rows;
  if (rest.rows == 0) split.pieces.pop_front();
  has_failed_ = morsel.error != nullptr;
  return morsel;
}

}  // namespace iskra::inline exec
