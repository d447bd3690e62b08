// Elements are sorted by integer keys that never contradict their order. Only those with equal keys are compared.
#include "functions/array/order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "base/interrupt.h"
#include "vector/compare.h"
#include "vector/lanes.h"

namespace iskra::inline functions {
namespace {

/// Up to this length, counting the lesser keys for each element beats a sort, since it has no branch to miss.
template <class Key>
constexpr Index short_row = sizeof(Key) == 4 ? 255 : 96;

template <class Key, class T>
Key key_of(const T& value) {
  if constexpr (std::is_same_v<T, Interval>) {
    return 0;
  } else if constexpr (std::is_floating_point_v<T>) {
    auto key = std::bit_cast<KeyOf<T>>(value);
    to_order<T>(key);
    return static_cast<Key>(key);
  } else if constexpr (sizeof(T) > sizeof(Key)) {
    return static_cast<Key>(std::clamp<T>(value, std::numeric_limits<Key>::min(), std::numeric_limits<Key>::max()));
  } else {
    return value;
  }
}

/// The number of bytes with which all texts start, as URLs and paths do.
std::size_t shared_prefix(const Vector& texts) {
  std::optional<std::string_view> prefix;
  for (Index i = 0; i < texts.size && prefix != ""; ++i) {
    if (texts.is_null(i)) continue;
    const std::string_view text = texts.values<TextView>()[i].view();
    if (!prefix) prefix = text;
    if (text.size() < prefix->size() || !same_bytes(*prefix, text.data()))
      prefix = std::string_view(prefix->begin(), std::ranges::mismatch(*prefix, text).in1);
  }
  return prefix.value_or("").size();
}

template <class Key>
void set_text_keys(Key* keys, const Vector& texts) {
  checked_loop(0, texts.size, [=, all = texts.values<TextView>(), skipped = shared_prefix(texts)](Index i) {
    // Flipping the highest bit turns the unsigned order into the signed one.
    keys[i] = static_cast<Key>(all[i].eight_after(std::min(skipped, all[i].size())) ^ (std::uint64_t{1} << 63));
  });
}

template <class Key>
void set_null_keys(Key* keys, const Vector& values, Key key) {
  if (values.valid == nullptr) return;
  tabulate(keys, values.size, [=, valid = values.valid](Index i) {
    const Key own = keys[i];
    return valid[i] != 0 ? own : key;
  });
}

/// A record's key is that of its first field.
template <class Key>
Key* make_keys(Arena& arena, const Vector& values, Key null_key) {
  Key* keys = nullptr;
  if (values.storage == Storage::record && values.child_count > 0) {
    keys = make_keys(arena, values.field(0), std::numeric_limits<Key>::min());
  } else {
    keys = arena.allocate_zeroed<Key>(values.size + 2 * lane_count<Key>);
  }
  if (is_flat(values.storage)) {
    with_flat_type(values.storage, [&]<class T>(T) {
      if constexpr (std::is_same_v<T, TextView>) {
        set_text_keys(keys, values);
      } else {
        tabulate(keys, values.size, [all = values.values<T>()](Index i) { return key_of<Key>(all[i]); });
      }
    });
  }
  set_null_keys(keys, values, null_key);
  return keys;
}

/// Gives whether any keys are equal.
template <class Key>
bool rank_short_row(const Key* keys, Index first, Index length, Index* order) {
  std::array<Key, short_row<Key> + 2 * lane_count<Key>> lesser;
  for (Index block = 0; block < length; block += 2 * lane_count<Key>) {
    std::array<Lanes<Key>, 2> own;
    std::array<Lanes<Key>, 2> count = {};
    std::memcpy(&own[0], keys + first + block, sizeof own[0]);
    std::memcpy(&own[1], keys + first + block + lane_count<Key>, sizeof own[1]);
#pragma GCC unroll 2
    for (Index other = 0; other < length; ++other) {
      count[0] -= own[0] > keys[first + other];
      count[1] -= own[1] > keys[first + other];
    }
    std::memcpy(&lesser[block], &count[0], sizeof count[0]);
    std::memcpy(&lesser[block + lane_count<Key>], &count[1], sizeof count[1]);
  }
  std::array<std::uint8_t, short_row<Key> + 32> ties;
  for (Index i = 0; i < length; i += 32) std::memset(&ties[i], 0, 32);
  Index seen = 0;
  for (Index i = 0; i < length; ++i) {
    const Index before = ties[lesser[i]]++;
    order[first + lesser[i] + before] = first + i;
    seen |= before;
  }
  return seen != 0;
}

/// The highest bits in which the keys differ, of which twice as many fit a block. Null where that drops bits that
/// often decide.
const std::int32_t* narrow_keys(Arena& arena, const std::int64_t* keys, const Vector& values) {
  const Index size = values.size;
  const auto [least, greatest] = vectorized(size, [=, valid = values.valid] {
    std::int64_t low = std::numeric_limits<std::int64_t>::max();
    std::int64_t high = std::numeric_limits<std::int64_t>::min();
    for (Index i = 0; i < size; ++i) {
      low = is_set(valid, i) && keys[i] < low ? keys[i] : low;
      high = is_set(valid, i) && keys[i] > high ? keys[i] : high;
    }
    return std::pair(std::min(low, high), high);
  });
  // The distance is taken without a sign, since it may pass the greatest integer.
  const auto distance = [least](std::int64_t key) {
    return static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(least);
  };
  const int shift = std::max(0, static_cast<int>(std::bit_width(distance(greatest))) - 30);
  // Fractions seldom tie in their first bits, where integers and texts often do.
  if (shift > 0 && values.storage != Storage::float64) return nullptr;
  return tabulate(arena.allocate_padded<std::int32_t>(size), size, [=](Index i) {
    const auto scaled = static_cast<std::int64_t>(distance(keys[i]) >> shift);
    return keys[i] < least ? -1 : keys[i] > greatest ? std::numeric_limits<std::int32_t>::max() : scaled;
  });
}

/// A stable radix sort, which skips the bytes in which all keys agree.
template <class Key>
void sort_long_row(Arena& arena, const Key* keys, Index first, Index length, Index* order) {
  using Unsigned = std::make_unsigned_t<Key>;
  struct Item {
    Unsigned key;
    Index element;
  };
  const Scratch scratch(arena);
  Item* items = scratch->allocate<Item>(length);
  Item* moved = scratch->allocate<Item>(length);
  Unsigned differing = 0;
  checked_loop(0, length, [&](Index i) {
    items[i] = {static_cast<Unsigned>(keys[first + i] ^ std::numeric_limits<Key>::min()), first + i};
    differing |= static_cast<Unsigned>(keys[first + i] ^ keys[first]);
  });
  for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
    if ((differing >> shift & 0xFF) == 0) continue;
    std::array<Index, 256> places = {};
    checked_loop(0, length, [=, counts = places.data()](Index i) { ++counts[items[i].key >> shift & 0xFF]; });
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    checked_loop(0, length, [=, next = places.data()](Index i) {
      const Item item = items[i];
      moved[next[item.key >> shift & 0xFF]++] = item;
    });
    std::swap(items, moved);
  }
  for (Index i = 0; i < length; ++i) order[first + i] = items[i].element;
}

template <class Key>
void sort_ties(const Flattened& lists, std::span<const Index> rows, ElementOrder direction, const Key* keys,
               Index* order) {
  const Vector& elements = lists.elements;
  const TextView* texts = elements.storage == Storage::text ? elements.values<TextView>() : nullptr;
  InterruptPoller poller;
  const auto before = [&](Index a, Index b) {
    poller.step();
    if (texts != nullptr && !elements.is_null(a) && !elements.is_null(b)) {
      const std::strong_ordering difference = texts[a] <=> texts[b];
      return std::is_eq(difference) ? a < b : std::is_gt(difference) == direction.descending;
    }
    int difference = compare({&elements, a}, {&elements, b});
    if (!direction.nulls_least && elements.is_null(a) != elements.is_null(b)) difference = -difference;
    return difference == 0 ? a < b : (difference > 0) == direction.descending;
  };
  for (const Index row : rows) {
    Index* const end = order + lists.segments.offsets[row + 1];
    for (Index* tie = order + lists.segments.offsets[row]; tie != end;) {
      Index* const tie_end = std::find_if(tie + 1, end, [&](Index element) { return keys[element] != keys[*tie]; });
      poller.step();
      if (tie_end - tie > 1) std::sort(tie, tie_end, before);
      tie = tie_end;
    }
  }
}

template <class Key>
const Index* sort_rows(Arena& arena, const Flattened& lists, ElementOrder direction, const Key* keys,
                       bool ties_are_equal) {
  const Segments segments = lists.segments;
  auto* order = arena.allocate<Index>(lists.elements.size);
  const std::span<const Index> rows = rows_by_length(arena, segments);
  const auto long_rows = static_cast<std::size_t>(
      std::ranges::partition_point(rows, [&](Index row) { return segments.length(row) > short_row<Key>; }) -
      rows.begin());
  for (const Index row : rows.first(long_rows))
    sort_long_row(arena, keys, segments.offsets[row], segments.length(row), order);

  auto* tied = arena.allocate<Index>(rows.size());
  std::copy_n(rows.begin(), long_rows, tied);
  // Even one short row is ranked in whole blocks.
  const std::size_t count = vectorized(short_row<Key>, [=] {
    std::size_t found = long_rows;
    for (const Index row : rows.subspan(long_rows)) {
      tied[found] = row;
      found += rank_short_row(keys, segments.offsets[row], segments.length(row), order) ? 1 : 0;
    }
    return found;
  });
  if (!ties_are_equal) sort_ties(lists, {tied, count}, direction, keys, order);
  return order;
}

template <class Key>
const Index* sort_by_keys(Arena& arena, const Flattened& lists, ElementOrder direction) {
  const Vector& elements = lists.elements;
  const Key null_key = direction.nulls_least ? std::numeric_limits<Key>::min() : std::numeric_limits<Key>::max();
  Key* keys = make_keys(arena, elements, null_key);
  const bool ties_are_equal =
      is_number(elements.storage) && elements.storage != Storage::int128 &&
      (elements.valid == nullptr || vectorized(elements.size, [=, valid = elements.valid, size = elements.size] {
         Index clashes = 0;
         for (Index i = 0; i < size; ++i) clashes |= valid[i] & (keys[i] == null_key);
         return clashes == 0;
       }));
  if (direction.descending) tabulate(keys, elements.size, [keys](Index i) { return ~keys[i]; });

  if constexpr (sizeof(Key) == 8) {
    constexpr std::int64_t narrowed_length = 12;
    const bool pays = elements.size > narrowed_length * lists.segments.rows;
    if (const std::int32_t* narrow = pays ? narrow_keys(arena, keys, elements) : nullptr)
      return sort_rows(arena, lists, direction, narrow, ties_are_equal && elements.storage != Storage::float64);
  }
  return sort_rows(arena, lists, direction, keys, ties_are_equal);
}

}  // namespace

std::span<const Index> sorted_order(Arena& arena, const Flattened& lists, ElementOrder direction) {
  const bool is_narrow = is_flat(lists.elements.storage) && width_of(lists.elements.storage) <= sizeof(std::int32_t);
  const auto sort = is_narrow ? sort_by_keys<std::int32_t> : sort_by_keys<std::int64_t>;
  return {sort(arena, lists, direction), static_cast<std::size_t>(lists.elements.size)};
}

}  // namespace iskra::inline functions
