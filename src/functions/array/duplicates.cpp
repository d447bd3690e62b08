#include "functions/array/duplicates.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/interrupt.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/lanes.h"

namespace iskra::inline functions {
namespace {

/// For short rows: compares each element's print with all those that may be of its row, 32 elements at a time. This
/// takes no branch. Null in the rare case that equal prints are not of equal elements in one row.
template <class Print, class Same>
const Index* firsts_by_prints(Arena& arena, const Index* row_starts, Index total, Index longest, Print print,
                              Same same) {
  constexpr Index blocks = 4;
  constexpr Index lanes = lane_count<Index>;
  auto* prints = arena.allocate<std::uint32_t>(longest + total + blocks * lanes) + longest;
  std::fill_n(prints - longest, longest, 0);
  std::fill_n(prints + total, blocks * lanes, 0);
  // The product wraps. It sets the prints of one row apart from those of the next.
  tabulate(prints, total, [=](Index i) { return print(i) + (row_starts[i] + 1U) * 0x9E3779B1; });
  auto* firsts = arena.allocate_padded<Index>(total);
  vectorized(blocks * lanes, [=] {
    for (Index i = 0; i < total; i += blocks * lanes) {
      Lanes<std::uint32_t> own[blocks];
      std::memcpy(own, prints + i, sizeof own);
      Lanes<Index> distances[blocks] = {};
      Lanes<Index> distance = {};
      for (Index back = 1; back < longest; ++back) {
        distance += 1;
#pragma GCC unroll 4
        for (Index block = 0; block < blocks; ++block) {
          Lanes<std::uint32_t> earlier;
          std::memcpy(&earlier, prints + (i + block * lanes - back), sizeof earlier);
          const Lanes<Index> found = (earlier == own[block]) & distance;
          distances[block] = found > distances[block] ? found : distances[block];
        }
      }
      std::memcpy(firsts + i, distances, sizeof distances);
    }
  });
  tabulate(firsts, total, [firsts](Index i) { return i - firsts[i]; });
  const Mask repeats = tabulate(arena.allocate<std::uint8_t>(total), total, [=](Index i) { return firsts[i] != i; });
  const auto is_right = [&](Index i) { return firsts[i] >= row_starts[i] && same(firsts[i], i); };
  return std::ranges::all_of(rows_in(arena, repeats, total), is_right) ? firsts : nullptr;
}

/// One hash table serves all rows without being cleared: an entry from before a row's start counts as empty.
template <class Hash, class Same>
const Index* firsts_by_table(Arena& arena, const Index* row_starts, Index total, Index longest, Hash hash, Same same) {
  // A sparse table makes a collision, and so a branch miss, rare.
  const std::size_t sparse = std::clamp<std::size_t>(16 * std::size_t(longest), 2048, 1 << 17);
  const std::size_t capacity =
      std::bit_ceil(std::max(2 * std::size_t(longest) + 2, std::min(4 * std::size_t(total), sparse)));
  // Many consecutive numbers have hashes whose high bits come in clumps, which a second product spreads.
  const bool is_large = capacity > 4096;
  const auto place_of = [=, shift = 64 - std::countr_zero(capacity)](Index i) {
    return (is_large ? hash(i) * 0x9E3779B97F4A7C15 : hash(i)) >> shift;
  };
  auto* table = static_cast<Index*>(std::memset(arena.allocate<Index>(capacity), -1, capacity * sizeof(Index)));
  auto* firsts = arena.allocate<Index>(total);
  for (Index i = 0; i < total; ++i) {
    if (i % 65536 == 65535) check_interrupt();
    if (is_large && i < total - 16) __builtin_prefetch(table + place_of(i + 16));
    std::size_t place = place_of(i);
    Index first = 0;
    for (;; place = (place + 1) & (capacity - 1)) {
      const Index entry = table[place];
      // This is `entry` if it is from this row, and otherwise `i`. A branch would be missed half the time.
      first = i ^ ((i ^ entry) & -static_cast<Index>(entry >= row_starts[i]));
      if (same(first, i)) [[likely]]
        break;
    }
    table[place] = firsts[i] = first;
  }
  return firsts;
}

/// Equal elements have equal `bits`.
template <class Bits, class Same>
const Index* find_firsts(Arena& arena, Segments segments, Bits bits, Same same) {
  constexpr Index short_row = 96;
  const Index total = segments.total();
  const Index longest = vectorized(segments.rows, [segments] {
    Index most = 0;
    for (Index row = 0; row < segments.rows; ++row) most = std::max(most, segments.length(row));
    return most;
  });
  const Index* row_starts =
      expand(arena, spread(arena, flat_vector(segments.offsets, segments.rows), segments)).values<Index>();
  const Index* firsts = longest > short_row ? nullptr : firsts_by_prints(arena, row_starts, total, longest, bits, same);
  if (firsts != nullptr) return firsts;
  const auto hash = [bits](Index i) {
    return sizeof bits(i) == sizeof(std::uint64_t) ? bits(i) : mix_hash(bits(i), 0);
  };
  return firsts_by_table(arena, row_starts, total, longest, hash, same);
}

/// `same` of two values, for elements that may be NULL.
template <class Bits, class Same>
const Index* find_firsts(Arena& arena, const Flattened& lists, Bits bits, Same same) {
  const Mask valid = lists.elements.valid;
  if (valid == nullptr) return find_firsts(arena, lists.segments, bits, same);
  return find_firsts(arena, lists.segments, bits,
                     [=](Index a, Index b) { return valid[a] == valid[b] && (same(a, b) || valid[a] == 0); });
}

}  // namespace

const Index* first_equals(Arena& arena, const Flattened& lists, Zeros zeros) {
  const Vector& elements = lists.elements;
  if (elements.storage == Storage::int32) {
    const auto* keys = elements.values<std::uint32_t>();
    if (const Mask valid = elements.valid) {
      // NULLs get a value that is unlikely to stand beside them.
      keys = tabulate(arena.allocate<std::uint32_t>(elements.size), elements.size, [=](Index i) {
        const std::uint32_t value = keys[i];
        return valid[i] != 0 ? value : 0xA5C39E17;
      });
    }
    return find_firsts(
        arena, lists, [keys](Index i) { return keys[i]; }, [keys](Index a, Index b) { return keys[a] == keys[b]; });
  }
  const std::uint64_t* hashes = hash_rows(arena, elements);
  const auto hash = [hashes](Index i) { return hashes[i]; };
  if (!is_flat(elements.storage)) {
    return find_firsts(arena, lists.segments, hash, [&](Index a, Index b) {
      return a == b || (hashes[a] == hashes[b] && equal({&elements, a}, {&elements, b}));
    });
  }
  return with_flat_type(elements.storage, [&]<class T>(T) {
    const auto same = [zeros, values = elements.values<T>()](Index a, Index b) {
      if constexpr (std::is_floating_point_v<T>) {
        if (zeros == Zeros::distinct && values[a] == 0 && std::signbit(values[a]) != std::signbit(values[b]))
          return false;
      }
      return equal_values(values[a], values[b]);
    };
    return find_firsts(arena, lists, hash, same);
  });
}

Mask first_occurrences(Arena& arena, const Index* first_equals, Index size) {
  return tabulate(arena.allocate<std::uint8_t>(size), size, [first_equals](Index i) { return first_equals[i] == i; });
}

Joined join_lists(Arena& arena, std::span<const Vector> lists, Mask rows) {
  const Index size = lists.front().size;
  const auto count = static_cast<Index>(lists.size());
  const Index part_count = checked_count(std::int64_t{size} * count);
  auto* children = arena.allocate<Vector>(count);
  auto* firsts = arena.allocate<Index>(part_count);
  auto* lengths = arena.allocate<Index>(part_count);
  Index base = 0;
  for (Index list = 0; list < count; ++list) {
    const Flattened flat = flatten(arena, lists[list], rows);
    const Index next_base = checked_count(std::int64_t{base} + flat.elements.size);
    children[list] = flat.elements;
    for (Index row = 0; row < size; ++row) {
      firsts[row * count + list] = base + flat.segments.offsets[row];
      lengths[row * count + list] = flat.segments.length(row);
    }
    base = next_base;
  }
  const Segments parts = make_segments(arena, part_count, [lengths](Index part) { return lengths[part]; });
  const Index* offsets = tabulate(arena.allocate<Index>(size + 1), size + 1,
                                  [=](Index row) { return parts.offsets[std::ptrdiff_t{row} * count]; });
  const Vector all = concatenate(arena, {children, lists.size()});
  if (size == 1) return {{{offsets, size}, all}, parts};
  return {{{offsets, size}, gather_ranges(arena, all, firsts, parts)}, parts};
}

Mask from_first_list(Arena& arena, const Joined& joined) {
  const Index parts = joined.parts.rows;
  const Mask is_first = tabulate(arena.allocate<std::uint8_t>(parts), parts, [](Index part) { return ~part & 1; });
  return spread(arena, flat_vector(is_first, parts), joined.parts).values<bool>();
}

}  // namespace iskra::inline functions
