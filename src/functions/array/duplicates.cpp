#include "functions/array/duplicates.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/interrupt.h"
#include "vector/compare.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// One hash table serves all rows without being cleared: an entry from before a row's start counts as empty.
template <class Hash, class Same>
const Index* find_firsts(Arena& arena, Segments segments, Hash hash, Same same) {
  const Index total = segments.total();
  Index longest = 0;
  for (Index row = 0; row < segments.rows; ++row) longest = std::max(longest, segments.length(row));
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
  const Index* row_starts =
      expand(arena, spread(arena, flat_vector(segments.offsets, segments.rows), segments)).values<Index>();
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

}  // namespace

const Index* first_equals(Arena& arena, const Flattened& lists, Zeros zeros) {
  const Vector& elements = lists.elements;
  if (elements.storage == Storage::int32) {
    auto* keys = arena.allocate<std::uint64_t>(elements.size);
    tabulate(keys, elements.size, [values = elements.values<std::uint32_t>(), valid = elements.valid](Index i) {
      return is_set(valid, i) ? std::uint64_t{values[i]} : std::uint64_t{1} << 32;
    });
    return find_firsts(
        arena, lists.segments, [keys](Index i) { return mix_hash(keys[i], 0); },
        [keys](Index a, Index b) { return keys[a] == keys[b]; });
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
    if (elements.valid == nullptr) return find_firsts(arena, lists.segments, hash, same);
    return find_firsts(arena, lists.segments, hash, [=, valid = elements.valid](Index a, Index b) {
      return valid[a] == valid[b] && (same(a, b) || valid[a] == 0);
    });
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
