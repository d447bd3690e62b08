#include "exec/operators/join_index.h"

#include <algorithm>
#include <numeric>

#include "base/simd.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/sorter.h"

namespace iskra::inline exec {
namespace {

constexpr Index block_rows = 1 << 14;

}  // namespace

JoinIndex::JoinIndex(const Schema& types, std::span<const Vector> keys, std::vector<bool> matches_null, Index rows,
                     Execution& execution)
    : matches_null_(std::move(matches_null)),
      ranks_(&execution.context.tracker()),
      offsets_(&execution.context.tracker()),
      rows_(&execution.context.tracker()),
      furthest_(&execution.context.tracker()) {
  Buffer<Index> groups(&execution.context.tracker());
  groups.extend(rows);
  if (keys.size() == 1) bitmap_ = KeyBitmap::of(keys.front(), execution.context.tracker());
  if (keys.empty()) {
    std::ranges::fill(groups, 0);
    group_count_ = std::min(rows, 1);
  } else if (bitmap_) {
    number_by_bitmap(keys.front(), groups.data(), execution);
  } else {
    number_by_hashing(types, keys, groups.data(), execution);
  }
  list_rows(groups);
}

void JoinIndex::number_by_bitmap(const Vector& keys, Index* groups, Execution& execution) {
  const std::span<const std::uint64_t> words = bitmap_->words();
  Index* ranks = ranks_.extend(words.size());
  vectorized(block_rows, [&] {
    for (std::size_t i = 0; i < words.size(); ++i)
      ranks[i] = std::exchange(group_count_, group_count_ + std::popcount(words[i]));
  });
  if (matches_null_.front() && !all(keys.valid, keys.size)) null_group_ = group_count_++;
  execution.for_each((keys.size + block_rows - std::size_t{1}) / block_rows, keys.size, [&](std::size_t block) {
    check_interrupt();
    Arena arena;
    const auto first = static_cast<Index>(block * block_rows);
    find_in_bitmap(slice(arena, keys, first, std::min(block_rows, keys.size - first)), groups + first);
  });
}

void JoinIndex::number_by_hashing(const Schema& types, std::span<const Vector> keys, Index* groups,
                                  Execution& execution) {
  table_.emplace(types, &execution.context.tracker());
  Arena arena(&execution.context.tracker());
  std::vector<Vector> part(keys.size());
  for (Index first = 0, rows = 0; first < keys.front().size; first += rows) {
    check_interrupt();
    arena.reset();
    rows = std::min(block_rows, keys.front().size - first);
    std::ranges::transform(keys, part.begin(), [&](const Vector& key) { return slice(arena, key, first, rows); });
    std::copy_n(table_->insert(arena, part, rows), rows, groups + first);
  }
  group_count_ = table_->size();
}

void JoinIndex::list_rows(std::span<const Index> groups) {
  const auto size = static_cast<Index>(groups.size());
  const auto listed = static_cast<Index>(std::ranges::count_if(groups, [](Index group) { return group >= 0; }));
  // One place more lets a lookup read the row of group 0 where there is none.
  rows_.resize(listed + std::size_t{1}, 0);
  if (listed == group_count_) {
    checked_loop(0, size, [&](Index row) {
      if (groups[row] >= 0) rows_[groups[row]] = row;
    });
    return;
  }
  // Each group's end moves from its start to its place, as the group's rows are placed.
  offsets_.resize(group_count_ + std::size_t{2}, 0);
  checked_loop(0, size, [&](Index row) {
    if (groups[row] >= 0) ++offsets_[groups[row] + 2];
  });
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  checked_loop(0, size, [&](Index row) {
    if (groups[row] >= 0) rows_[offsets_[groups[row] + 1]++] = row;
  });
}

void JoinIndex::find_in_bitmap(const Vector& keys, Index* groups) const {
  with_integers(keys, [&](const auto* values) {
    tabulate(groups, keys.size,
             [values, &bitmap = *bitmap_, words = bitmap_->words().data(), ranks = ranks_.data()](Index row) {
               const std::uint64_t position = bitmap.position(values[row]);
               // The shift leaves the key's bit at the top, and the bits before it below.
               const std::uint64_t bits = words[position / 64] << (63 - position % 64);
               // A key that is not there gets all ones, which is -1.
               const auto missing = static_cast<Index>(bits >> 63) - 1;
               return (ranks[position / 64] + std::popcount(bits) - 1) | missing;
             });
  });
  if (keys.valid == nullptr) return;
  tabulate(groups, keys.size,
           [=, valid = keys.valid, null = null_group_](Index row) { return valid[row] != 0 ? groups[row] : null; });
}

Index* JoinIndex::find(Arena& arena, std::span<const Vector> keys, Index rows) const {
  Index* groups = table_ ? table_->find(arena, keys, rows) : arena.allocate<Index>(rows);
  if (bitmap_) {
    find_in_bitmap(keys.front(), groups);
    return groups;
  }
  if (!table_) std::fill_n(groups, rows, group_count_ - 1);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (matches_null_[i] || keys[i].valid == nullptr) continue;
    tabulate(groups, rows,
             [=, valid = keys[i].valid](Index row) { return valid[row] != 0 ? groups[row] : HashTable::absent; });
  }
  return groups;
}

JoinIndex::Candidates JoinIndex::candidates(Arena& arena, const Index* groups, Index rows) const {
  const Candidates found{arena.allocate<Index>(rows), arena.allocate<Index>(rows)};
  for (Index row = 0; row < rows; ++row) {
    // An absent group gets the empty stretch at the start of group 0.
    found.starts[row] = start_of(std::max(groups[row], 0));
    found.ends[row] = start_of(std::max(groups[row], HashTable::absent) + 1);
  }
  return found;
}

void JoinIndex::sort_groups(std::optional<Vector> point, std::optional<Vector> reach, QueryContext& context) {
  point_ = point ? *point : *reach;
  const auto listed = static_cast<Index>(rows_.size() - 1);
  const std::span<const Index> rows(rows_.data(), listed);
  Arena arena(&context.tracker());
  Sorter sorter(context, listed);
  sorter.refine(flat_vector(owners(arena, {offsets_.data(), group_count_}), listed));
  sorter.refine(gather(arena, point_, rows));
  std::copy_n(gather(arena, flat_vector(rows.data(), listed), sorter.order()).values<Index>(), listed, rows_.data());
  if (!reach) return;
  reach_ = *reach;
  Index* furthest = furthest_.extend(listed);
  for (Index group = 0; group < group_count_; ++group) {
    checked_loop(offsets_[group], offsets_[group + 1], [&](Index place) {
      const bool is_further =
          place == offsets_[group] || compare({&reach_, rows[place]}, {&reach_, furthest[place - 1]}) > 0;
      furthest[place] = is_further ? rows[place] : furthest[place - 1];
    });
  }
}

void JoinIndex::narrow(Candidates candidates, const Vector* lower, const Vector* upper, Index rows) const {
  // The first place in a row's stretch whose value is at least the bound, or above it.
  const auto search = [&](Index row, const Index* list, const Vector* values, const Vector* bounds, int least_order) {
    const auto is_before = [&](Index listed) { return compare({values, listed}, {bounds, row}) < least_order; };
    return static_cast<Index>(
        std::partition_point(list + candidates.starts[row], list + candidates.ends[row], is_before) - list);
  };
  checked_loop(0, rows, [&](Index row) {
    if ((lower != nullptr && lower->is_null(row)) || (upper != nullptr && upper->is_null(row))) {
      candidates.ends[row] = candidates.starts[row];
      return;
    }
    if (upper != nullptr) candidates.ends[row] = search(row, rows_.data(), &point_, upper, 1);
    if (lower != nullptr) candidates.starts[row] = search(row, furthest_.data(), &reach_, lower, 0);
  });
}

}  // namespace iskra::inline exec
