#include "vector/segments.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "base/interrupt.h"
#include "vector/bits.h"
#include "vector/gather.h"
#include "vector/lanes.h"
#include "vector/mask.h"
#include "vector/slots.h"

namespace iskra::inline vector {
namespace {

/// Writes each row's elements: `firsts[row]`, plus the position if `counting`. The stores run past the end of a row,
/// where the next row overwrites them, so that most rows take the same number of stores whatever their length.
template <class T, bool counting>
T* fill_segments(Arena& arena, Segments segments, const T* firsts) {
  T* out = arena.allocate_padded<T>(segments.total());
  const Index blocks = usual_blocks<T>(segments.total(), segments.rows);
  vectorized(segments.total(), [=] {
    for (Index row = 0; row < segments.rows; ++row) {
      const T first = counting && firsts == nullptr ? T{} : firsts[row];
      Lanes<T> block = Splat(first).lanes;
      if constexpr (counting) block += Lanes<T>{0, 1, 2, 3, 4, 5, 6, 7};
      T* next = out + segments.offsets[row];
      const T* end = out + segments.offsets[row + 1];
      do {
        for (Index i = 0; i < blocks; ++i, next += lane_count<T>) {
          std::memcpy(next, &block, sizeof block);
          if constexpr (counting) block += lane_count<T>;
        }
      } while (next < end);
    }
  });
  return out;
}

template <class T>
const T* spread_values(Arena& arena, const void* values, Segments segments) {
  return values == nullptr ? nullptr : fill_segments<T, false>(arena, segments, static_cast<const T*>(values));
}

/// Copies each row's range of `size` values. As in `fill_segments`, the stores run past the end of a row.
template <class T>
const T* copy_ranges(Arena& arena, const void* values, Index size, const Index* firsts, Segments segments) {
  T* out = arena.allocate_padded<T>(segments.total());
  const Index step = usual_blocks<T>(segments.total(), segments.rows) * lane_count<T>;
  vectorized(segments.total(), [=] {
    InterruptPoller poller;
    for (Index row = 0; row < segments.rows; ++row) {
      const char* from = static_cast<const char*>(values) + sizeof(T) * firsts[row];
      T* next = out + segments.offsets[row];
      const Index length = segments.length(row);
      const Index available = size - firsts[row];
      if (length > available - step) [[unlikely]] {
        const Index copied = std::min(length, available);
        std::memset(checked_copy(from, sizeof(T) * copied, next), 0, sizeof(T) * (length - copied));
        continue;
      }
      const T* end = next + length;
      do {
        for (const T* stop = next + step; next < stop; next += lane_count<T>, from += 32) {
          Lanes<std::uint64_t> block;
          std::memcpy(&block, from, sizeof block);
          std::memcpy(next, &block, sizeof block);
        }
        poller.step();
      } while (next < end);
    }
  });
  return out;
}

/// The elements that lie within the length of their row of `list`.
Mask within_lengths(Arena& arena, const Vector& list, Segments segments) {
  auto* out = arena.allocate_padded<std::uint8_t>(segments.total());
  static constexpr auto ones_then_zeros = [] {
    std::array<std::uint8_t, 64> bytes{};
    std::fill_n(bytes.begin(), 32, 1);
    return bytes;
  }();
  for (Index row = 0; row < segments.rows; ++row) {
    Index at = 0;
    do {
      std::memcpy(out + segments.offsets[row] + at, &ones_then_zeros[32 - std::clamp(list.length(row) - at, 0, 32)],
                  32);
    } while ((at += 32) < segments.length(row));
  }
  return out;
}

std::span<const Index> as_span(const Index* indices, Index size) { return {indices, static_cast<std::size_t>(size)}; }

}  // namespace

Vector gather_ranges(Arena& arena, const Vector& source, const Index* firsts, Segments segments) {
  if (source.size == 0) return gather(arena, source, as_span(count_up(arena, segments), segments.total()));
  return move_slots(
      arena, source, segments.total(),
      [&]<class Word>(Word, const void* values) {
        return copy_ranges<Word>(arena, values, source.size, firsts, segments);
      },
      [&](const Vector& field) { return gather_ranges(arena, field, firsts, segments); });
}

bool is_contiguous(const Vector& list, Mask rows) {
  if (list.size > 1 && !list.is_packed()) return false;
  const auto hides_elements = [starts = list.starts(), ends = list.ends, size = list.size](Mask mask) {
    return mask != nullptr && vectorized(size, [=] {
             // A byte of the mask less one is all ones for a row that is left out, and zero for the others.
             Index hidden = 0;
             for (Index row = 0; row < size; ++row) hidden |= (ends[row] - starts[row]) & (mask[row] - 1);
             return hidden != 0;
           });
  };
  return !hides_elements(rows) && (list.valid == rows || !hides_elements(list.valid));
}

Flattened flatten(Arena& arena, const Vector& list, Mask rows) {
  const Index* starts = list.starts();
  if (list.is_packed() && rows == nullptr && list.valid == nullptr && starts[0] == 0 &&
      starts[list.size] == list.elements().size) {
    return {{starts, list.size}, list.elements()};
  }
  if (list.size > 0 && is_contiguous(list, rows)) {
    const Index first = starts[0];
    const Vector elements = slice(arena, list.elements(), first, list.ends[list.size - 1] - first);
    if (first == 0 && list.is_packed()) return {{starts, list.size}, elements};
    auto* offsets = arena.allocate<Index>(list.size + 1);
    offsets[0] = 0;
    tabulate(offsets + 1, list.size, [ends = list.ends, first](Index row) { return ends[row] - first; });
    return {{offsets, list.size}, elements};
  }
  const Mask wanted = both(arena, rows, list.valid, list.size);
  const Segments segments =
      make_segments(arena, list.size, [&](Index row) { return list.length(row) * (is_set(wanted, row) ? 1 : 0); });
  return {segments, gather_ranges(arena, list.elements(), starts, segments)};
}

Vector fit_elements(Arena& arena, const Vector& list, Segments segments) {
  const Index total = segments.total();
  const bool fits = vectorized(list.size, [starts = list.starts(), ends = list.ends, segments] {
    Index differences = 0;
    for (Index row = 0; row < segments.rows; ++row) differences |= (ends[row] - starts[row]) ^ segments.length(row);
    return differences == 0;
  });
  if (fits && total > 0 && (list.is_packed() || list.size == 1))
    return slice(arena, list.elements(), list.starts()[0], total);
  const Vector elements = gather_ranges(arena, list.elements(), list.starts(), segments);
  return fits ? elements : with_nulls(arena, elements, within_lengths(arena, list, segments));
}

Vector keep_elements(Arena& arena, const Flattened& lists, Mask keep) {
  if (keep == nullptr) return list_of(arena, lists.segments, lists.elements);
  if (lists.segments.rows == 1) {
    const std::span<const Index> kept = rows_in(arena, keep, lists.elements.size);
    auto* offsets = arena.allocate<Index>(2);
    offsets[0] = 0;
    offsets[1] = static_cast<Index>(kept.size());
    return packed_list(arena, offsets, 1, gather(arena, lists.elements, kept));
  }
  const Bits bits(arena, keep, lists.elements.size);
  const Index* offsets = bits.ranks(arena, lists.segments.offsets, lists.segments.rows + 1);
  return packed_list(arena, offsets, lists.segments.rows, gather(arena, lists.elements, bits.positions(arena)));
}

Mask any_element(Arena& arena, Segments segments, Mask elements) {
  if (segments.rows == 1) return filled_mask(arena, 1, any(elements, segments.total()));
  const Index* counts = segments.offsets;
  if (elements != nullptr) counts = Bits(arena, elements, segments.total()).ranks(arena, counts, segments.rows + 1);
  return tabulate(arena.allocate<std::uint8_t>(segments.rows), segments.rows,
                  [counts](Index row) { return counts[row] != counts[row + 1]; });
}

Mask rows_without_nulls(Arena& arena, const Flattened& lists) {
  if (lists.elements.valid == nullptr) return nullptr;
  const Mask nulls = without(arena, nullptr, lists.elements.valid, lists.elements.size);
  return without(arena, nullptr, any_element(arena, lists.segments, nulls), lists.segments.rows);
}

Vector spread(Arena& arena, const Vector& by_row, Segments segments) {
  Vector result = by_row;
  result.size = segments.total();
  result.constant = by_row.constant || by_row.size == 1;
  if (result.constant) return result;
  const std::size_t width = is_flat(by_row.storage) ? width_of(by_row.storage) : sizeof(Index);
  if (width > sizeof(std::uint64_t) || by_row.storage == Storage::record) {
    return gather(arena, by_row, as_span(owners(arena, segments), result.size));
  }
  // A row without elements is often NULL, as its maximum is, and that NULL reaches no element.
  const bool spreads_null = by_row.valid != nullptr && vectorized(by_row.size, [valid = by_row.valid, segments] {
                              // A byte of the mask less one is all ones for a NULL, and zero otherwise.
                              Index lengths = 0;
                              for (Index row = 0; row < segments.rows; ++row)
                                lengths |= segments.length(row) & (valid[row] - 1);
                              return lengths != 0;
                            });
  result.valid = spreads_null ? spread_values<std::uint8_t>(arena, by_row.valid, segments) : nullptr;
  with_unsigned(width, [&](auto word) { result.data = spread_values<decltype(word)>(arena, by_row.data, segments); });
  if (by_row.storage == Storage::list) {
    result.ends = reinterpret_cast<const Index*>(spread_values<std::uint32_t>(arena, by_row.ends, segments));
  }
  return result;
}

Index* count_up(Arena& arena, Segments segments, const Index* firsts) {
  // The numbers are unsigned so that those past the end of a row may wrap.
  if (segments.rows == 1) {
    const std::uint32_t first = firsts == nullptr ? 0 : *firsts;
    return tabulate(arena.allocate<Index>(segments.total()), segments.total(), [first](Index i) { return first + i; });
  }
  return reinterpret_cast<Index*>(
      fill_segments<std::uint32_t, true>(arena, segments, reinterpret_cast<const std::uint32_t*>(firsts)));
}

const Index* owners(Arena& arena, Segments segments) {
  const Index* rows = rows_in(arena, nullptr, segments.rows).data();
  return reinterpret_cast<const Index*>(spread_values<std::uint32_t>(arena, rows, segments));
}

std::span<Index> rows_by_length(Arena& arena, Segments segments) {
  const Index longest = vectorized(segments.rows, [=] {
    Index most = 0;
    for (Index row = 0; row < segments.rows; ++row) most = std::max(most, segments.length(row));
    return most;
  });
  const std::span<Index> rows = rows_in(arena, nullptr, segments.rows);
  if (longest / 8 >= segments.rows || segments.rows == 1) {
    std::ranges::sort(rows, {}, [&](Index row) { return std::pair(-segments.length(row), row); });
    return rows;
  }
  auto* places = arena.allocate_zeroed<Index>(longest + 2);
  for (Index row = 0; row < segments.rows; ++row) ++places[longest - segments.length(row) + 1];
  std::partial_sum(places, places + longest + 1, places);
  for (Index row = 0; row < segments.rows; ++row) rows[places[longest - segments.length(row)]++] = row;
  return rows;
}

}  // namespace iskra::inline vector
