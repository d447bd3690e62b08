#include "vector/sorter.h"

#include <bit>
#include <cstring>
#include <numeric>

#include "vector/compare.h"
#include "vector/hash_table.h"
#include "vector/mask.h"

namespace iskra::inline vector {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

/// A word of a text is seven bytes, and then their number, or this where more follow.
constexpr std::uint64_t text_goes_on = 8;

template <class T>
std::uint64_t code_of(const T& value, std::size_t level) {
  if constexpr (std::is_same_v<T, TextView>) {
    constexpr std::uint64_t seven_bytes = ~std::uint64_t{0xFF};
    const std::size_t left = value.size() - 7 * level;
    if (level == 0) return (value.eight_after(0) & seven_bytes) | std::min(left, text_goes_on);
    // The load ends within the text, and the shift drops the bytes of the word before.
    const std::size_t lacking = text_goes_on - std::min(left, text_goes_on);
    const std::uint64_t bytes = std::byteswap(load_word<std::uint64_t>(value.view().data() + 7 * level - lacking));
    return (bytes << (8 * lacking) & seven_bytes) | (text_goes_on - lacking);
  } else if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
    return value != value ? ~std::uint64_t{0} : (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
  } else if constexpr (std::is_same_v<T, Int128>) {
    return level == 0 ? static_cast<std::uint64_t>(value >> 64) ^ sign_bit : static_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(std::int64_t{value}) ^ sign_bit;
  }
}

/// Asks for the slot of one of the next `count` rows, and for the bytes of a nearer one, whose slot has arrived.
void prefetch_text(const TextView* texts, const Index* rows, Index count, std::size_t level) {
  constexpr Index ahead = 16;
  if (count > 2 * ahead) __builtin_prefetch(texts + *(rows + ahead + ahead));
  if (count > ahead) __builtin_prefetch(texts[rows[ahead]].view().data() + 7 * level);
}

template <class T>
bool has_next_word(std::uint64_t code, std::size_t level) {
  if constexpr (std::is_same_v<T, TextView>) return (code & 0xFF) == text_goes_on;
  return std::is_same_v<T, Int128> && level == 0;
}

}  // namespace

int compare(Cell left, Cell right, Direction direction) {
  const bool is_reversed = left.is_null() || right.is_null() ? !direction.nulls_first : direction.descending;
  if (is_reversed) std::swap(left, right);
  return compare(left, right);
}

Sorter::Sorter(QueryContext& context, Index rows)
    : context_(context),
      order_(&context.tracker()),
      differs_(&context.tracker(), rows + std::size_t{1}, 0),
      entries_(&context.tracker()),
      unsorted_(&context.tracker()) {
  checked_loop(0, rows, [order = order_.extend(rows)](Index row) { order[row] = row; });
  differs_[0] = differs_[rows] = 1;
}

Segments Sorter::ties(Arena& arena) const {
  const std::span<Index> offsets = rows_in(arena, differs_.data(), static_cast<Index>(differs_.size()));
  return {offsets.data(), static_cast<Index>(offsets.size()) - 1};
}

void Sorter::refine(const Vector& key, Direction direction) {
  constexpr Index many_rows = 1 << 12;
  if (key.storage == Storage::text && key.size >= many_rows && refine_by_ranks(key, direction)) return;
  refine_ties(key, direction);
}

/// Where texts repeat much, only the distinct ones are sorted, and the rows go by their ranks.
bool Sorter::refine_by_ranks(const Vector& key, Direction direction) {
  MemoryTracker* tracker = &context_.tracker();
  HashTable texts({{"", Kind::string}}, tracker);
  Buffer<Index> ranks(tracker);
  if (!texts.number(key, key.size / 32, ranks)) return false;
  Sorter distinct(context_, texts.size());
  distinct.refine_ties(texts.keys().front(), direction);
  const Buffer<Index> rank_of(tracker, texts.size(), 0);
  for (Index rank = 0; rank < texts.size(); ++rank) rank_of[distinct.order_[rank]] = rank;
  checked_loop(0, key.size, [&](Index row) { ranks[row] = rank_of[ranks[row]]; });
  refine_ties(flat_vector(ranks.data(), key.size), {});
  return true;
}

void Sorter::refine_ties(const Vector& key, Direction direction) {
  const auto rows = static_cast<Index>(order_.size());
  Index unchecked = 0;
  for (Index begin = 0, end = 0; begin < rows; begin = end) {
    for (end = begin + 1; differs_[end] == 0;) ++end;
    if (end - begin == 1) continue;
    if (unchecked += end - begin; unchecked > 1 << 12) {
      unchecked = 0;
      check_interrupt();
    }
    const Stretch present = move_nulls(key, direction.nulls_first, {begin, end, 0});
    if (!is_flat(key.storage) || key.storage == Storage::interval) {
      sort_nested(key, direction, present);
      continue;
    }
    with_flat_type(key.storage, [&]<class T>(T) {
      if constexpr (!std::is_same_v<T, Interval>) sort_flat(key.values<T>(), direction.descending, present);
    });
  }
}

/// Gives the part of the stretch that is not NULL.
Sorter::Stretch Sorter::move_nulls(const Vector& key, bool first, Stretch stretch) {
  if (key.valid == nullptr) return stretch;
  entries_.truncate(0);
  Entry* behind = entries_.extend(stretch.end - stretch.begin);
  Index* order = order_.data();
  Index split = stretch.begin;
  Index moved = 0;
  checked_loop(stretch.begin, stretch.end, [&](Index position) {
    const Index row = order[position];
    const bool goes_behind = (key.valid[row] != 0) == first;
    order[split] = behind[moved].row = row;
    split += goes_behind ? 0 : 1;
    moved += goes_behind ? 1 : 0;
  });
  for (Index i = 0; i < moved; ++i) order[split + i] = behind[i].row;
  differs_[split] = 1;
  return first ? Stretch{split, stretch.end, 0} : Stretch{stretch.begin, split, 0};
}

void Sorter::sort_nested(const Vector& key, Direction direction, Stretch stretch) {
  std::uint8_t comparisons = 0;
  const auto precedes = [&](Index left, Index right) {
    if (++comparisons == 0) check_interrupt();
    return compare({&key, left}, {&key, right}, direction) < 0;
  };
  context_.tracker().require(sizeof(Index) * (stretch.end - stretch.begin));
  std::stable_sort(order_.begin() + stretch.begin, order_.begin() + stretch.end, precedes);
  for (Index i = stretch.begin + 1; i < stretch.end; ++i) differs_[i] = precedes(order_[i - 1], order_[i]) ? 1 : 0;
}

template <class T>
void Sorter::sort_flat(const T* values, bool descending, Stretch stretch) {
  const std::uint64_t flip = descending ? ~std::uint64_t{0} : 0;
  for (unsorted_.push_back(stretch); !unsorted_.empty();) {
    stretch = unsorted_[unsorted_.size() - 1];
    unsorted_.truncate(unsorted_.size() - 1);
    if (unsorted_.size() % 64 == 0) check_interrupt();
    const Index size = stretch.end - stretch.begin;
    const std::size_t level = stretch.level;
    Index* order = order_.data() + stretch.begin;
    std::uint8_t* differs = differs_.data() + stretch.begin;
    entries_.truncate(0);
    Entry* entries = entries_.extend(2 * static_cast<std::size_t>(size));
    checked_loop(0, size, [=](Index i) {
      if constexpr (std::is_same_v<T, TextView>) prefetch_text(values, order + i, size - i, level);
      entries[i] = {code_of(values[order[i]], level) ^ flip, order[i]};
    });
    sort_entries(entries, entries + size, size, false);
    Index tie = 0;
    checked_loop(0, size, [&](Index i) {
      order[i] = entries[i].row;
      const bool ends_tie = i + 1 == size || entries[i + 1].code != entries[i].code;
      differs[i + 1] = ends_tie ? 1 : 0;
      if (has_next_word<T>(entries[i].code ^ flip, level) && ends_tie && i > tie) {
        unsorted_.push_back({stretch.begin + tie, stretch.begin + i + 1, level + 1});
      }
      tie = ends_tie ? i + 1 : tie;
    });
  }
}

/// Splits the entries by the highest bits in which they differ. The two arrays swap roles at each depth.
void Sorter::sort_entries(Entry* entries, Entry* spare, Index size, bool into_spare) {
  constexpr Index few = 24;
  Entry* result = into_spare ? spare : entries;
  const auto insert_all = [result](const Entry* from, Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Entry entry = from[i];
      Index place = i;
      for (; place > begin && result[place - 1].code > entry.code; --place) result[place] = result[place - 1];
      result[place] = entry;
    }
  };
  if (size <= few) return insert_all(entries, 0, size);

  std::uint64_t least = entries[0].code;
  std::uint64_t most = least;
  bool is_sorted = true;
  checked_loop(1, size, [&](Index i) {
    const std::uint64_t code = entries[i].code;
    is_sorted &= code >= most;
    least = std::min(least, code);
    most = std::max(most, code);
  });
  if (is_sorted) {
    if (into_spare) std::copy_n(entries, size, spare);
    return;
  }

  const int bits = std::min(11, static_cast<int>(std::bit_width(static_cast<unsigned>(size))));
  const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - bits);
  const auto bucket = [=](Index i) { return (entries[i].code - least) >> shift; };
  std::vector<Index> ends(((most - least) >> shift) + 1);
  checked_loop(0, size, [=, counts = ends.data()](Index i) { ++counts[bucket(i)]; });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  checked_loop(0, size, [=, next = ends.data()](Index i) { spare[next[bucket(i)]++] = entries[i]; });
  if (size > 1 << 10) check_interrupt();

  // Neighbouring small buckets take one insertion sort together.
  Index small = 0;
  Index begin = 0;
  for (const Index end : ends) {
    if (end - begin > few) {
      insert_all(spare, small, begin);
      sort_entries(spare + begin, entries + begin, end - begin, !into_spare);
      small = end;
    }
    begin = end;
  }
  insert_all(spare, small, size);
}

}  // namespace iskra::inline vector
