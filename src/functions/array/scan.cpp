#include "functions/array/scan.h"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "base/simd.h"
#include "functions/array/search_index.h"
#include "vector/bits.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/lanes.h"

namespace iskra::inline functions {
namespace {

/// Rows between two checks of the limits, since each may hold a very long list.
constexpr Index rows_per_check = 64;

template <class T>
constexpr bool has_lanes = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// Combines the lanes of a block with `merge`.
template <class Key, class Merge>
Key merge_lanes(const Lanes<Key>& lanes, Merge merge) {
  Lanes<Key, 16> all;
  if constexpr (sizeof(Key) == 4) {
    all = merge(__builtin_shufflevector(lanes, lanes, 0, 1, 2, 3), __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7));
    all = merge(all, __builtin_shufflevector(all, all, 2, 3, 0, 1));
    return merge(all, __builtin_shufflevector(all, all, 1, 0, 3, 2))[0];
  } else {
    all = merge(__builtin_shufflevector(lanes, lanes, 0, 1), __builtin_shufflevector(lanes, lanes, 2, 3));
    return merge(all, __builtin_shufflevector(all, all, 1, 0))[0];
  }
}

/// Bit i in lane i.
template <class Key>
constexpr Lanes<Key> lane_bits = {1, 2, 4, 8};
template <>
constexpr Lanes<std::int32_t> lane_bits<std::int32_t> = {1, 2, 4, 8, 16, 32, 64, 128};

/// Some elements of a row, and whatever lies after them up to `size`.
template <class Key, Index size>
struct Window {
  /// Calls `take(keys, bits)` for each block, where `bits` has each lane's bit of `counted`.
  template <class Take>
  void for_each_block(Take take) const {
#pragma GCC unroll 8
    for (Index i = 0; i < size; i += lane_count<Key>) {
      Lanes<Key> block;
      std::memcpy(&block, keys + i, sizeof block);
      take(block,
           reinterpret_cast<Lanes<Key>>(reinterpret_cast<Lanes<std::make_unsigned_t<Key>>>(lane_bits<Key>) << i));
    }
  }

  const Key* keys;
  /// A bit for each element that is the row's own and not NULL.
  std::uint32_t counted;
  /// The position of the first element in its row.
  Index position;
};

template <class T, std::size_t size>
[[gnu::noinline]] const T* padded_copy(const T* values, Index count, std::array<T, size>& buffer) {
  buffer = {};
  return static_cast<const T*>(std::memcpy(buffer.data(), values, sizeof(T) * count));
}

/// The bytes of validity that a window reads.
constexpr Index reach = 32;

/// Searches rows of any length and place, window after window.
template <class Search>
void search_whole_rows(const Vector& lists, std::span<const Index> rows, Search search, typename Search::Result* out) {
  using Key = typename Search::Key;
  vectorized(reach, [=, starts = lists.starts(), ends = lists.ends, keys = lists.elements().values<Key>(),
                     valid = lists.elements().valid, child_size = lists.elements().size] {
    std::array<Key, reach> last_keys;
    std::array<std::uint8_t, reach> last_valid;
    for (const Index row : rows) {
      Search own = search;
      own.start(row);
      for (Index at = starts[row]; at < ends[row] && !own.is_done(); at += reach) {
        Window<Key, reach> window{keys + at, ~0U >> std::max(0, at + reach - ends[row]), at - starts[row]};
        Mask present = valid == nullptr ? nullptr : valid + at;
        if (at + reach > child_size) [[unlikely]] {
          // The child may end with its buffer, so the last window reads a copy.
          window.keys = padded_copy(window.keys, child_size - at, last_keys);
          if (valid != nullptr) present = padded_copy(present, child_size - at, last_valid);
        }
        if (valid != nullptr) window.counted &= pack_32(present);
        own.take(window);
      }
      out[row] = own.result();
    }
  });
}

/// Searches the rows that fit one window. All take the same instructions, so uneven lengths cost no branch misses.
/// Gives the other rows.
template <Index size, class Search>
Mask search_short_rows(Arena& arena, const Vector& lists, Search search, typename Search::Result* out) {
  using Key = typename Search::Key;
  auto* firsts = arena.allocate<Index>(lists.size);
  auto* own_bits = arena.allocate<std::uint32_t>(lists.size);
  auto* others = arena.allocate<std::uint8_t>(lists.size);
  vectorized(reach,
             [=, rows = lists.size, starts = lists.starts(), ends = lists.ends, keys = lists.elements().values<Key>(),
              valid = lists.elements().valid, last_start = lists.elements().size - reach] {
               ISKRA_INDEPENDENT
               for (Index row = 0; row < rows; ++row) {
                 const Index length = ends[row] - starts[row];
                 const Index fits = -static_cast<Index>((length <= size) & (starts[row] <= last_start));
                 firsts[row] = starts[row] & fits;
                 own_bits[row] = (1U << (length & fits)) - 1;
                 others[row] = static_cast<std::uint8_t>(fits + 1);
               }
               for (Index row = 0; row < rows; ++row) {
                 // The processor's own prefetching falls behind.
                 constexpr Index ahead = 2048 / sizeof(Key);
                 for (Index i = 0; i < size; i += 64 / sizeof(Key)) __builtin_prefetch(keys + firsts[row] + ahead + i);
                 Search own = search;
                 own.start(row);
                 own.take(Window<Key, size>{
                     keys + firsts[row], own_bits[row] & (valid == nullptr ? ~0U : pack_32(valid + firsts[row])), 0});
                 out[row] = own.result();
               }
             });
  return others;
}

/// Runs a search over each live row.
template <class Search>
auto* search_in_lanes(Call& call, const Vector& lists, Search search) {
  Arena& arena = call.arena();
  Index usual = 0;
  for (Index row = 0; row < std::min(lists.size, 32); ++row) usual = std::max(usual, lists.length(row));
  auto* out = arena.allocate_zeroed<typename Search::Result>(lists.size);
  // Where most rows are long, two passes that each skip rows would defeat the processor's prefetching.
  const Mask others = usual > 48 ? nullptr
                                 : (usual <= 8    ? search_short_rows<8, Search>
                                    : usual <= 16 ? search_short_rows<16, Search>
                                                  : search_short_rows<24, Search>)(arena, lists, search, out);
  const std::size_t at_once = std::max(1, (1 << 24) / lists.elements().size);
  for (std::span<const Index> rows = rows_in(arena, both(arena, others, call.live(), lists.size), lists.size);
       !rows.empty();) {
    check_interrupt();
    search_whole_rows(lists, rows.first(std::min(at_once, rows.size())), search, out);
    rows = rows.subspan(std::min(at_once, rows.size()));
  }
  return out;
}

/// The greatest number, or with `flip` the least one with its order reversed. `none` stands for no element, and
/// infinity for a NaN.
template <class T>
struct Greatest {
  using Key = KeyOf<T>;
  using Result = T;

  /// Reverses the order of numbers: by the sign bit of a floating-point one, and by all bits of an integer.
  static constexpr Key reversal = std::is_floating_point_v<T> ? std::numeric_limits<Key>::min() : ~Key{0};
  static constexpr T none =
      std::is_floating_point_v<T> ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::min();

  void start(Index /*row*/) {}

  template <class Elements>
  void take(const Elements& window) {
    const Lanes<Key> counted = Splat(static_cast<Key>(window.counted)).lanes;
    // Two maxima take turns, so that neither waits for the other.
    Lanes<T> lanes = Lanes<T>{} + none;
    Lanes<T> others = lanes;
    Lanes<Key> nans = {};
    window.for_each_block([&](const Lanes<Key>& keys, const Lanes<Key>& bits) {
      const Lanes<T> values = (counted & bits) == 0 ? Lanes<T>{} + none : reinterpret_cast<Lanes<T>>(keys ^ flip);
      if constexpr (std::is_floating_point_v<T>) nans |= values != values;
      const Lanes<T> greater = values > lanes ? values : lanes;
      lanes = others;
      others = greater;
    });
    lanes = others > lanes ? others : lanes;
    if constexpr (std::is_floating_point_v<T>) lanes = nans != 0 ? Lanes<T>{} - none : lanes;
    best = std::max(best, merge_lanes<T>(lanes, [](auto a, auto b) { return a > b ? a : b; }));
  }

  [[nodiscard]] bool is_done() const { return false; }
  [[nodiscard]] T result() const { return best; }

  Key flip;
  T best = none;
};

/// It does not find a NaN.
template <class T>
struct FirstMatch {
  using Key = KeyOf<T>;
  using Result = Index;

  void start(Index row) { key = std::bit_cast<Key>(wanted[row]); }

  template <class Elements>
  void take(const Elements& window) {
    const Splat sought(key);
    Lanes<Key> lanes = {};
    window.for_each_block([&](const Lanes<Key>& keys, const Lanes<Key>& bits) {
      lanes |= (reinterpret_cast<Lanes<T>>(keys) == reinterpret_cast<Lanes<T>>(sought.lanes)) & bits;
    });
    matches = merge_lanes<Key>(lanes, [](auto a, auto b) { return a | b; }) & window.counted;
    position = window.position;
  }

  [[nodiscard]] bool is_done() const { return matches != 0; }
  [[nodiscard]] Index result() const {
    const Index first = std::countr_zero(matches);
    // With no match `first` is 32, and the second term makes the result -1.
    return (position + first) | -(first >> 5);
  }

  const T* wanted;
  Key key = 0;
  std::uint32_t matches = 0;
  Index position = 0;
};

template <class T>
bool has_nan(const T* values, Index size) {
  return std::is_floating_point_v<T> && vectorized(size, [=] {
           KeyOf<T> found = 0;
           for (Index i = 0; i < size; ++i) found |= values[i] != values[i] ? -1 : 0;
           return found != 0;
         });
}

bool suits_lanes(const Vector& lists) { return lists.elements().size > reach; }

/// For each live row, `find(row, start, end)`: a slot of the child, or `end` for none. Gives positions, or -1.
template <class Find>
const Index* find_in_rows(Call& call, const Vector& lists, Find find) {
  auto* positions = call.arena().allocate<Index>(lists.size);
  const Mask live = call.live();
  for (Index row = 0; row < lists.size; ++row) {
    if (row % rows_per_check == rows_per_check - 1) check_interrupt();
    const Index start = lists.starts()[row];
    const Index end = is_set(live, row) ? lists.ends[row] : start;
    const Index found = find(row, start, end);
    positions[row] = found == end ? -1 : found - start;
  }
  return positions;
}

template <class Matches>
const Index* first_where(Call& call, const Vector& lists, Matches matches) {
  return find_in_rows(call, lists, [&, valid = lists.elements().valid](Index row, Index slot, Index end) {
    while (slot < end && !(matches(row, slot) && is_set(valid, slot))) ++slot;
    return slot;
  });
}

template <class ValueAt, class Before>
Vector first_best(Call& call, const Vector& lists, ValueAt value_at, Before before) {
  const Mask valid = lists.elements().valid;
  const Index* positions = find_in_rows(call, lists, [&](Index /*row*/, Index best, Index end) {
    while (best < end && !is_set(valid, best)) ++best;
    if (best == end) return end;
    auto record = value_at(best);
    for (Index slot = best + 1; slot < end; ++slot) {
      const auto value = value_at(slot);
      const bool wins = is_set(valid, slot) && before(value, record);
      best = wins ? slot : best;
      record = wins ? value : record;
    }
    return best;
  });
  return elements_at(call.arena(), lists, positions);
}

template <class T>
Vector extremes_in_lanes(Call& call, const Vector& lists, bool greatest) {
  using Key = KeyOf<T>;
  constexpr T none = Greatest<T>::none;
  const Key flip = greatest ? 0 : Greatest<T>::reversal;
  const T* found = search_in_lanes(call, lists, Greatest<T>{flip});

  const Index size = lists.size;
  auto* valid =
      tabulate(call.arena().allocate<std::uint8_t>(size), size, [=](Index row) { return found[row] != none; });
  T* values = tabulate(call.arena().allocate<T>(size), size,
                       [=](Index row) { return std::bit_cast<T>(std::bit_cast<Key>(found[row]) ^ flip); });
  // The ends of the range have two meanings, and a zero has two signs. Those rare rows are read again.
  const auto is_doubtful = [=, starts = lists.starts(), ends = lists.ends](Index row) {
    bool doubtful = found[row] == none;
    if constexpr (std::is_floating_point_v<T>) doubtful |= (found[row] == -none) | (found[row] == 0);
    return doubtful & (ends[row] != starts[row]);
  };
  const Mask doubtful = tabulate(call.arena().allocate<std::uint8_t>(size), size, is_doubtful);
  for (const Index row : rows_in(call.arena(), both(call.arena(), doubtful, call.live(), size), size)) {
    valid[row] = 0;
    checked_loop(lists.starts()[row], lists.ends[row], [&](Index slot) {
      const T value = lists.elements().values<T>()[slot];
      const bool wins = valid[row] == 0 || (greatest ? less_value(values[row], value) : less_value(value, values[row]));
      if (lists.elements().is_null(slot) || !wins) return;
      values[row] = value;
      valid[row] = 1;
    });
  }
  return flat_vector(values, size, valid);
}

}  // namespace

const Index* first_matches(Call& call, const Vector& lists, const Vector& values) {
  if (const auto index = search_index(call, lists, lists.size))
    return look_up(call.arena(), lists, *index, values, call.live());
  const Vector& elements = lists.elements();
  if (!is_flat(elements.storage)) {
    return first_where(call, lists, [&](Index row, Index slot) { return equal({&elements, slot}, {&values, row}); });
  }
  return with_flat_type(elements.storage, [&]<class T>(T) -> const Index* {
    const T* wanted = values.values<T>();
    if constexpr (has_lanes<T>) {
      if (suits_lanes(lists) && !has_nan(wanted, values.size))
        return search_in_lanes(call, lists, FirstMatch<T>{wanted});
    }
    return first_where(call, lists, [wanted, all = elements.values<T>()](Index row, Index slot) {
      return equal_values(all[slot], wanted[row]);
    });
  });
}

Mask lists_without_nulls(Arena& arena, const Vector& lists) {
  if (lists.elements().valid == nullptr) return nullptr;
  const Index size = lists.size;
  const auto [first, last] = vectorized(size, [size, starts = lists.starts(), ends = lists.ends] {
    std::pair bounds(starts[0], ends[0]);
    for (Index row = 0; row < size; ++row)
      bounds = {std::min(bounds.first, starts[row]), std::max(bounds.second, ends[row])};
    return bounds;
  });
  const Bits present(arena, lists.elements().valid + first, last - first);
  return tabulate(arena.allocate<std::uint8_t>(size), size,
                  [present, first, starts = lists.starts(), ends = lists.ends](Index row) {
                    return present.rank(ends[row] - first) - present.rank(starts[row] - first) ==
                           ends[row] - starts[row];
                  });
}

Vector extremes(Call& call, const Vector& lists, bool greatest) {
  const Vector& elements = lists.elements();
  if (!is_flat(elements.storage)) {
    return first_best(
        call, lists, [&](Index slot) { return Cell{&elements, slot}; },
        [greatest](Cell a, Cell b) { return (greatest ? compare(b, a) : compare(a, b)) < 0; });
  }
  return with_flat_type(elements.storage, [&]<class T>(T) {
    if constexpr (has_lanes<T>) {
      if (suits_lanes(lists)) return extremes_in_lanes<T>(call, lists, greatest);
    }
    const auto value_at = [all = elements.values<T>()](Index slot) { return all[slot]; };
    if (greatest) return first_best(call, lists, value_at, [](T a, T b) { return less_value(b, a); });
    return first_best(call, lists, value_at, [](T a, T b) { return less_value(a, b); });
  });
}

Vector elements_at(Arena& arena, const Vector& lists, const Index* positions) {
  const Index size = lists.size;
  if (size == 1 && *positions >= 0 && *positions < lists.length(0))
    return slice(arena, lists.elements(), *lists.starts() + *positions, 1);
  auto* slots = arena.allocate<Index>(size);
  auto* present = arena.allocate<std::uint8_t>(size);
  const bool has_all = vectorized(size, [=, starts = lists.starts(), ends = lists.ends] {
    Index inside_all = 1;
    ISKRA_INDEPENDENT
    for (Index row = 0; row < size; ++row) {
      // A negative position wraps to a huge one, and so is outside too. A row that is outside gets the slot 0.
      const auto position = static_cast<std::uint32_t>(positions[row]);
      const Index inside = position < static_cast<std::uint32_t>(ends[row] - starts[row]) ? 1 : 0;
      slots[row] = static_cast<Index>((starts[row] + position) & -inside);
      present[row] = static_cast<std::uint8_t>(inside);
      inside_all &= inside;
    }
    return inside_all != 0;
  });
  return gather(arena, lists.elements(), {slots, static_cast<std::size_t>(size)}, has_all ? nullptr : present);
}

}  // namespace iskra::inline functions
