#include "exec/operators/fan_out.h"

#include <algorithm>

#include "vector/mask.h"
#include "vector/segments.h"

namespace iskra::inline exec {

void FanOut::start(const Index* starts, const Index* ends, Mask valid, Index rows, bool pads) {
  starts_ = starts;
  ends_ = ends;
  valid_ = valid;
  pads_ = pads;
  passed_ = 0;
  row_ends_.resize(rows);
  std::int64_t total = 0;
  for (Index row = 0; row < rows; ++row) row_ends_[row] = total += std::max(pads ? 1 : 0, length(row));
}

FanOut::Pairs FanOut::read(Arena& arena, Index count) const {
  const std::int64_t* ends = row_ends_.data();
  const auto first = static_cast<Index>(std::ranges::upper_bound(row_ends_, passed_) - row_ends_.begin());
  const auto last = static_cast<Index>(std::ranges::lower_bound(row_ends_, passed_ + count) - row_ends_.begin());
  const Index rows = last + 1 - first;

  // The ranges from `first` to `last`, cut to the pairs that this batch takes.
  auto* offsets = arena.allocate<Index>(rows + 1);
  offsets[0] = 0;
  tabulate(offsets + 1, rows,
           [=, from = passed_](Index i) { return std::min<std::int64_t>(ends[first + i] - from, count); });
  const Segments segments{offsets, rows};
  auto* starts = arena.allocate<Index>(rows);
  std::copy_n(starts_ + first, rows, starts);
  starts[0] += static_cast<Index>(passed_ - (first == 0 ? 0 : ends[first - 1]));

  const Index* owner = owners(arena, segments);
  if (first > 0) owner = tabulate(arena.allocate<Index>(count), count, [=](Index i) { return first + owner[i]; });
  Index* positions = count_up(arena, segments, starts);
  std::uint8_t* present = pads_ ? filled_mask(arena, count, true) : nullptr;
  for (Index i = 0; pads_ && i < rows; ++i) {
    const bool has_range = length(first + i) > 0;
    present[offsets[i]] = has_range ? 1 : 0;
    positions[offsets[i]] = has_range ? positions[offsets[i]] : 0;
  }
  const auto size = static_cast<std::size_t>(count);
  return {{owner, size}, {positions, size}, present};
}

Mask FanOut::last_pairs(Arena& arena, const Pairs& pairs) const {
  const auto count = static_cast<Index>(pairs.rows.size());
  auto* is_last = arena.allocate<std::uint8_t>(count);
  tabulate(is_last, count - 1, [rows = pairs.rows.data()](Index i) { return rows[i] != rows[i + 1]; });
  is_last[count - 1] = row_ends_[pairs.rows.back()] == passed_ + count ? 1 : 0;
  return is_last;
}

}  // namespace iskra::inline exec
