#include "vector/dense_groups.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/interrupt.h"
#include "base/simd.h"

namespace iskra::inline vector {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t smallest = std::numeric_limits<std::int64_t>::min();

template <class Work>
auto with_integers(const Vector& keys, Work work) {
  return keys.storage == Storage::int32 ? work(keys.values<std::int32_t>()) : work(keys.values<std::int64_t>());
}

/// The least and the greatest key that is not NULL.
std::pair<std::int64_t, std::int64_t> range_of(const Vector& keys) {
  return with_integers(keys, [size = keys.size, valid = keys.valid]<class T>(const T* values) {
    return vectorized(size, [=] {
      T least = std::numeric_limits<T>::max();
      T greatest = std::numeric_limits<T>::min();
      for (Index row = 0; valid == nullptr && row < size; ++row) {
        least = std::min(least, values[row]);
        greatest = std::max(greatest, values[row]);
      }
      for (Index row = 0; valid != nullptr && row < size; ++row) {
        least = valid[row] != 0 ? std::min(least, values[row]) : least;
        greatest = valid[row] != 0 ? std::max(greatest, values[row]) : greatest;
      }
      return least > greatest ? std::pair(largest, smallest) : std::pair<std::int64_t, std::int64_t>(least, greatest);
    });
  });
}

}  // namespace

/// Calls `work` with a function from a row to its place. The last place is NULL's, and the one before it that of all
/// values outside the range.
template <class Work>
auto DenseGroups::with_places(const Vector& keys, Work work) const {
  return with_integers(keys, [&, first = first_, outside = group_at_.size() - 2](const auto* values) {
    // The difference wraps to a huge one below the range.
    const auto place = [=](Index row) { return std::min(static_cast<std::uint64_t>(values[row]) - first, outside); };
    if (keys.valid == nullptr) return work(place);
    return work([=, valid = keys.valid](Index row) { return valid[row] != 0 ? place(row) : outside + 1; });
  });
}

bool DenseGroups::cover(const Vector& known, const Vector& keys, std::int64_t rows_seen) {
  if (has_given_up_ || (keys.storage != Storage::int32 && keys.storage != Storage::int64)) return false;
  const auto include = [this](const Vector& more) {
    const auto [least, greatest] = range_of(more);
    least_ = std::min(least_, least);
    greatest_ = std::max(greatest_, greatest);
  };
  if (!std::exchange(has_seen_keys_, true)) include(known);
  include(keys);
  if (least_ > greatest_) return false;
  if (is_in_use() && least_ >= first_ && Int128{greatest_} - first_ < Int128{group_at_.size()} - 2) return true;

  // An array that fits the cache may be nearly empty. A larger one must not take much more memory than hashing would.
  constexpr std::int64_t cached = 1 << 18;
  const std::int64_t most = std::max(std::min(cached, 32 * rows_seen), 8 * (std::int64_t{known.size} + keys.size));
  const Int128 range = Int128{greatest_} - least_ + 1;
  const bool was_in_use = is_in_use();
  group_at_.truncate(0);
  has_given_up_ = range > (was_in_use ? 2 * most : Int128{std::numeric_limits<Index>::max()});
  if (has_given_up_) group_at_ = Buffer<Index>(nullptr);
  if (has_given_up_ || (!was_in_use && range > most)) return false;

  // Room on both sides keeps the cost of widening linear.
  const Int128 room = range / 4;
  first_ = static_cast<std::int64_t>(std::max<Int128>(least_ - room, smallest));
  group_at_.resize(static_cast<std::size_t>(std::min<Int128>(greatest_ + room, largest) - first_) + 3, -1);
  with_places(known, [&](auto place) {
    checked_loop(0, known.size, [=, group_at = group_at_.data()](Index group) { group_at[place(group)] = group; });
  });
  return true;
}

bool DenseGroups::find(const Vector& keys, Index* groups) const {
  return with_places(keys, [=, size = keys.size, group_at = group_at_.data()](auto place) {
    Index signs = 0;
    for (Index row = 0; row < size; ++row) signs |= groups[row] = group_at[place(row)];
    return signs >= 0;
  });
}

void DenseGroups::add(const Vector& keys, Index next, Index* groups, Buffer<Index>& added_rows) {
  checked_count(std::int64_t{next} + keys.size);
  Index* added = added_rows.extend(keys.size + std::size_t{1});
  added_rows.truncate(with_places(keys, [=, size = keys.size, group_at = group_at_.data()](auto place) {
    Index count = 0;
    for (Index row = 0; row < size; ++row) {
      // All ones for a new key. A branch would often be missed.
      const Index is_new = group_at[place(row)] >> 31;
      groups[row] = group_at[place(row)] += (next + count + 1) & is_new;
      added[count] = row;
      count -= is_new;
    }
    return count;
  }));
}

}  // namespace iskra::inline vector
