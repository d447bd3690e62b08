#include "vector/dense_groups.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/simd.h"

namespace iskra::inline vector {
namespace {

/// The places of a dimension that stand for no one value.
constexpr Index extra_places = 2;

bool is_integer_key(const Vector& key) { return key.storage == Storage::int32 || key.storage == Storage::int64; }

template <class Work>
void with_integers(const Vector& key, Work work) {
  key.storage == Storage::int32 ? work(key.values<std::int32_t>()) : work(key.values<std::int64_t>());
}

}  // namespace

void DenseGroups::Dimension::include(const Vector& key) {
  with_integers(key, [&]<class T>(const T* values) {
    const auto [low, high] = vectorized(key.size, [values, rows = key.size, valid = key.valid] {
      std::pair range(std::numeric_limits<T>::max(), std::numeric_limits<T>::min());
      const auto take = [&](Index row) {
        range = {std::min(range.first, values[row]), std::max(range.second, values[row])};
      };
      for (Index row = 0; valid == nullptr && row < rows; ++row) take(row);
      for (Index row = 0; valid != nullptr && row < rows; ++row) {
        if (valid[row] != 0) take(row);
      }
      return range;
    });
    if (low > high) return;
    least = std::min<std::int64_t>(least, low);
    greatest = std::max<std::int64_t>(greatest, high);
  });
}

void DenseGroups::locate(std::span<const Vector> keys, Index* places) const {
  const Index rows = keys.front().size;
  std::fill_n(places, rows, 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    with_integers(keys[i], [&, size = dimensions_[i].size, valid = keys[i].valid]<class T>(const T* values) {
      using Unsigned = std::make_unsigned_t<T>;
      // Below the range, the difference wraps to one above it.
      const auto place = [=, first = static_cast<Unsigned>(dimensions_[i].first)](Index row) {
        return static_cast<Index>(std::min<Unsigned>(static_cast<Unsigned>(values[row]) - first, size));
      };
      const auto extend = [=](auto own) {
        tabulate(places, rows, [=](Index row) { return places[row] * (size + extra_places) + own(row); });
      };
      valid == nullptr ? extend(place)
                       : extend([=](Index row) { return std::max(place(row), (size + 1) * (1 - valid[row])); });
    });
  }
}

bool DenseGroups::cover(Arena& arena, std::span<const Vector> known, std::span<const Vector> keys,
                        std::int64_t rows_seen) {
  if (has_given_up_ || keys.empty() || !std::ranges::all_of(keys, is_integer_key)) return false;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == dimensions_.size()) dimensions_.emplace_back().include(known[i]);
    dimensions_[i].include(keys[i]);
  }
  if (is_in_use() && std::ranges::all_of(dimensions_, &Dimension::covers_all_seen)) return true;

  double places = 1;
  for (const Dimension& dimension : dimensions_) {
    places *= static_cast<double>(std::max<Int128>(Int128{dimension.greatest} - dimension.least + 1, 0) + extra_places);
  }
  // An array that fits the cache may be nearly empty. A larger one must not take much more memory than hashing would.
  constexpr double cached = 1 << 17;
  constexpr double largest = 1 << 26;
  const double groups = static_cast<double>(known.front().size) + keys.front().size;
  const double most = std::min(largest, std::max(std::min(cached, 32 * static_cast<double>(rows_seen)), 8 * groups));
  if (places <= (is_in_use() ? 2 * most : most)) {
    lay_out(arena, known);
    return true;
  }
  has_given_up_ = is_in_use() || places > largest;
  group_at_ = Buffer<Index>(tracker_);
  return false;
}

void DenseGroups::lay_out(Arena& arena, std::span<const Vector> known) {
  std::size_t total = 1;
  for (std::size_t i = 0; i < known.size(); ++i) {
    Dimension& dimension = dimensions_[i];
    if (dimension.least <= dimension.greatest) {
      // Room on both sides keeps the cost of widening linear.
      const Int128 room = (dimension.greatest - dimension.least) / (4 * std::ssize(known));
      const Int128 end_of_type = Int128{1} << (8 * width_of(known[i].storage) - 1);
      dimension.first = static_cast<std::int64_t>(std::max(dimension.least - room, -end_of_type));
      dimension.size = static_cast<Index>(std::min(dimension.greatest + room + 1, end_of_type) - dimension.first);
    }
    total *= dimension.size + extra_places;
  }
  group_at_.truncate(0);
  group_at_.resize(total, -1);
  const Scratch scratch(arena);
  auto* places = scratch->allocate<Index>(known.front().size);
  locate(known, places);
  checked_loop(0, known.front().size,
               [=, group_at = group_at_.data()](Index group) { group_at[places[group]] = group; });
}

bool DenseGroups::find(std::span<const Vector> keys, Index* groups) const {
  locate(keys, groups);
  const Index* group_at = group_at_.data();
  Index signs = 0;
  for (Index& group : std::span(groups, keys.front().size)) signs |= group = group_at[group];
  return signs >= 0;
}

void DenseGroups::add(std::span<const Vector> keys, Index next, Index* groups, Buffer<Index>& added_rows) {
  const Index rows = keys.front().size;
  locate(keys, groups);
  Index* added = added_rows.extend(rows + std::size_t{1});
  Index* group_at = group_at_.data();
  Index count = 0;
  for (Index row = 0; row < rows; ++row) {
    // This is all ones for a new key. A branch would often be missed.
    const Index is_new = group_at[groups[row]] >> 31;
    groups[row] = group_at[groups[row]] += (next + count + 1) & is_new;
    added[count] = row;
    count -= is_new;
  }
  added_rows.truncate(count);
}

}  // namespace iskra::inline vector
