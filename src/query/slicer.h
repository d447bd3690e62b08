#pragma once

#include <deque>
#include <exception>
#include <optional>

#include "query/lane.h"

namespace iskra::inline query {

/// Cuts a stream's batches into morsels, with fewer rows where their arrays are long.
class Slicer {
 public:
  Slicer(Stream source, QueryContext& context) : source_(std::move(source)), context_(context) {}

  /// A morsel is valid until the next call; with `lasting`, for as long as it is held. There is none at the end,
  /// after the source has thrown, and where the budget has no room for a lasting one.
  std::optional<Morsel> next(Index most_rows, bool lasting) noexcept;
  /// Makes this morsel the next one.
  void put_back(Morsel morsel) { waiting_.push_front(std::move(morsel)); }
  /// Throws what the source has thrown.
  void finish() const;

 private:
  bool own(Morsel& morsel);
  Morsel cut(Index most_rows);

  Stream source_;
  QueryContext& context_;
  std::deque<Morsel> waiting_;
  Index fitting_rows_ = 1;
  bool is_done_ = false;
  std::exception_ptr error_;
};

}  // namespace iskra::inline query
