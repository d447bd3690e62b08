#pragma once

#include <span>
#include <vector>

#include "vector/vector.h"

namespace iskra::inline exec {

/// Walks, in batches, over each row of a batch paired with each position in a range of its own.
class FanOut {
 public:
  struct Pairs {
    /// They ascend.
    std::span<const Index> rows;
    std::span<const Index> positions;
    /// 0 where a pair only stands for an empty range; its position is 0.
    Mask present;
  };

  /// A row that is not in `valid` has an empty range. With `pads`, an empty range gives one pair all the same.
  void start(const Index* starts, const Index* ends, Mask valid, Index rows, bool pads);

  [[nodiscard]] std::int64_t remaining() const { return row_ends_.empty() ? 0 : row_ends_.back() - passed_; }
  [[nodiscard]] Pairs read(Arena& arena, Index count) const;
  /// Those of the pairs just read that are their row's last.
  [[nodiscard]] Mask last_pairs(Arena& arena, const Pairs& pairs) const;
  void advance(Index count) { passed_ += count; }
  /// Leaves only the last pair of a row, unless that has been passed.
  void skip_to_last(Index row) { passed_ = std::max(passed_, row_ends_[row] - 1); }

 private:
  [[nodiscard]] Index length(Index row) const { return is_set(valid_, row) ? ends_[row] - starts_[row] : 0; }

  const Index* starts_ = nullptr;
  const Index* ends_ = nullptr;
  Mask valid_ = nullptr;
  bool pads_ = false;
  /// For each row, the number of pairs up to its end.
  std::vector<std::int64_t> row_ends_;
  std::int64_t passed_ = 0;
};

}  // namespace iskra::inline exec
