#include "functions/array/scan.h"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "column/compare.h"
#include "column/gather.h"
#include "column/lanes.h"
#include "column/simd.h"

namespace iskra {
namespace {

/// Rows between two checks of the limits, since each may hold a very long list.
constexpr Index rows_per_check = 64;

template <class T>
constexpr bool has_lanes = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class Key>
Key greatest_lane(const Lanes<Key>& lanes) {
  Lanes<Key, 16> halves[2];
  std::memcpy(halves, &lanes, sizeof lanes);
  Lanes<Key, 16> best = halves[0] > halves[1] ? halves[0] : halves[1];
  if constexpr (sizeof(Key) == 4) {
    Lanes<Key, 16> other = __builtin_shufflevector(best, best, 2, 3, 0, 1);
    best = best > other ? best : other;
    other = __builtin_shufflevector(best, best, 1, 0, 3, 2);
    return (best > other ? best : other)[0];
  } else {
    return std::max(best[0], best[1]);
  }
}

/// For each live row, the greatest of `rate(row, keys, positions)` over its elements that are not NULL; the least
/// integer if it has none. Every row reads the same number of whole blocks and masks what is not its own, so that
/// lists of uneven length cost no branch misses.
template <class Key, class Rate>
Key* greatest_ratings(Call& call, const Vector& lists, Rate rate) {
  constexpr Index width = lane_count<Key>;
  constexpr Key lowest = std::numeric_limits<Key>::min();
  const Index sampled = std::min(lists.size, 256);
  std::int64_t sample = 0;
  for (Index row = 0; row < sampled; ++row) sample += std::min(lists.length(row), 1024);
  const Index window = width * usual_blocks<Key>(static_cast<Index>(sample), sampled);
  auto* out = call.arena().allocate<Key>(lists.size);

  const auto scan = [=, starts = lists.starts(), ends = lists.ends, child = lists.elements(), live = call.live()](
                        Index first, Index last, auto has_nulls) {
    for (Index row = first; row < last; ++row) {
      const Index length = is_set(live, row) ? ends[row] - starts[row] : 0;
      Lanes<Key> best = Lanes<Key>{} + lowest;
      Lanes<Key> positions;
      for (Index lane = 0; lane < width; ++lane) positions[lane] = lane;
      Index done = 0;
      do {
        const Index at = starts[row] + done;
        const Key* values = static_cast<const Key*>(child.data) + at;
        Mask valid = has_nulls ? child.valid + at : nullptr;
        std::array<Key, Arena::padding / sizeof(Key)> last_values;
        std::array<std::uint8_t, Arena::padding / sizeof(Key)> last_valid;
        if (at + window > child.size) [[unlikely]] {
          last_values = {};
          last_valid = {};
          values = static_cast<const Key*>(std::memcpy(last_values.data(), values, sizeof(Key) * (child.size - at)));
          if (has_nulls) valid = static_cast<Mask>(std::memcpy(last_valid.data(), valid, child.size - at));
        }
        for (Index i = 0; i < window; i += width, positions += width) {
          Lanes<Key> keys;
          std::memcpy(&keys, values + i, sizeof keys);
          rate(row, keys, positions);
          Lanes<Key> counts = positions < length;
          if constexpr (has_nulls) clear_unset<Key>(counts, valid + i);
          keys = counts ? keys : best;
          best = keys > best ? keys : best;
        }
        done += window;
      } while (done < length);
      out[row] = greatest_lane<Key>(best);
    }
  };
  for (Index first = 0; first < lists.size; first += rows_per_check) {
    const Index last = std::min(lists.size, first + rows_per_check);
    call.run().check();
    if (lists.elements().valid != nullptr) {
      vectorized(rows_per_check, [=] { scan(first, last, std::true_type()); });
    } else {
      vectorized(rows_per_check, [=] { scan(first, last, std::false_type()); });
    }
  }
  return out;
}

bool suits_lanes(const Vector& lists) { return lists.elements().size > 32; }

/// For each live row, `find(row, start, end)`: a slot of the child, or `end` for none. Gives positions, or -1.
template <class Find>
const Index* find_in_rows(Call& call, const Vector& lists, Find find) {
  auto* positions = call.arena().allocate<Index>(lists.size);
  const Mask live = call.live();
  for (Index row = 0; row < lists.size; ++row) {
    if (row % rows_per_check == rows_per_check - 1) call.run().check();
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

template <class Before>
Vector first_best(Call& call, const Vector& lists, Before before) {
  const Mask valid = lists.elements().valid;
  const Index* positions = find_in_rows(call, lists, [&](Index /*row*/, Index best, Index end) {
    while (best < end && !is_set(valid, best)) ++best;
    for (Index slot = best + 1; slot < end; ++slot) best = is_set(valid, slot) && before(slot, best) ? slot : best;
    return best;
  });
  return elements_at(call.arena(), lists, positions);
}

template <class T>
Vector extremes_in_lanes(Call& call, const Vector& lists, bool greatest) {
  using Key = KeyOf<T>;
  constexpr Key none = std::numeric_limits<Key>::min();
  const Key flip = greatest ? 0 : ~0;
  Key* keys = greatest_ratings<Key>(call, lists, [flip](Index, Lanes<Key>& block, const Lanes<Key>&) {
    to_order<T>(block);
    block ^= flip;
  });
  const Index size = lists.size;
  auto* valid = tabulate(call.arena().allocate<std::uint8_t>(size), size, [=](Index row) { return keys[row] != none; });
  // The least key also means "no element", and a zero's key has lost its sign. Those rare rows are read again.
  const auto is_doubtful = [=, starts = lists.starts(), ends = lists.ends](Index row) {
    return std::is_floating_point_v<T> ? keys[row] == flip : (keys[row] == none) & (ends[row] != starts[row]);
  };
  const Mask doubtful = tabulate(call.arena().allocate<std::uint8_t>(size), size, is_doubtful);
  T* values = tabulate(call.arena().allocate<T>(size), size, [=](Index row) {
    const Key key = keys[row] ^ flip;
    return std::bit_cast<T>(std::is_floating_point_v<T> && key < 0 ? -std::max(key, none + 1) | none : key);
  });
  for (const Index row : rows_in(call.arena(), both(call.arena(), doubtful, call.live(), size), size)) {
    for (Index slot = lists.ends[row]; slot-- > lists.starts()[row];) {
      const T value = lists.elements().values<T>()[slot];
      if (lists.elements().is_null(slot) || value != values[row]) continue;
      values[row] = value;
      valid[row] = 1;
    }
  }
  return flat_vector(values, size, valid);
}

}  // namespace

const Index* first_matches(Call& call, const Vector& lists, const Vector& values) {
  const Vector& elements = lists.elements();
  if (!is_flat(elements.storage)) {
    return first_where(call, lists, [&](Index row, Index slot) { return equal({&elements, slot}, {&values, row}); });
  }
  return with_flat_type(elements.storage, [&]<class T>(T) -> const Index* {
    const T* wanted = values.values<T>();
    if constexpr (has_lanes<T>) {
      using Key = KeyOf<T>;
      constexpr Key none = std::numeric_limits<Key>::min();
      const auto rate = [wanted](Index row, Lanes<Key>& block, const Lanes<Key>& positions) {
        Key key = std::bit_cast<Key>(wanted[row]);
        to_order<T>(key);
        to_order<T>(block);
        block = block == key ? ~positions : Lanes<Key>{} + none;
      };
      if (suits_lanes(lists)) {
        const Key* ratings = greatest_ratings<Key>(call, lists, rate);
        return tabulate(call.arena().allocate<Index>(lists.size), lists.size,
                        [=](Index row) { return ratings[row] == none ? -1 : ~ratings[row]; });
      }
    }
    return first_where(call, lists, [wanted, all = elements.values<T>()](Index row, Index slot) {
      return equal_values(all[slot], wanted[row]);
    });
  });
}

Vector extremes(Call& call, const Vector& lists, bool greatest) {
  const Vector& elements = lists.elements();
  if (!is_flat(elements.storage)) {
    return first_best(call, lists, [&](Index a, Index b) {
      return compare({&elements, greatest ? b : a}, {&elements, greatest ? a : b}) < 0;
    });
  }
  return with_flat_type(elements.storage, [&]<class T>(T) {
    if constexpr (has_lanes<T>) {
      if (suits_lanes(lists)) return extremes_in_lanes<T>(call, lists, greatest);
    }
    const T* all = elements.values<T>();
    if (greatest) return first_best(call, lists, [all](Index a, Index b) { return less_value(all[b], all[a]); });
    return first_best(call, lists, [all](Index a, Index b) { return less_value(all[a], all[b]); });
  });
}

Vector elements_at(Arena& arena, const Vector& lists, const Index* positions) {
  const Index size = lists.size;
  auto* slots = arena.allocate<Index>(size);
  auto* present = arena.allocate<std::uint8_t>(size);
  const bool has_all = vectorized(size, [=, starts = lists.starts(), ends = lists.ends] {
    Index inside_all = 1;
    ISKRA_INDEPENDENT
    for (Index row = 0; row < size; ++row) {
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

}  // namespace iskra
