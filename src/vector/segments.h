// A list's elements side by side, and ways between them and their rows. Array functions are built on these.
#pragma once

#include <span>

#include "base/simd.h"
#include "vector/vector.h"

namespace iskra::inline vector {

/// Row i owns the elements from `offsets[i]` to `offsets[i + 1]`, and the first offset is 0.
struct Segments {
  const Index* offsets;
  Index rows;

  [[nodiscard]] Index total() const { return offsets[rows]; }
  [[nodiscard]] Index length(Index row) const { return offsets[row + 1] - offsets[row]; }
};

/// Segments whose lengths are `length(row)`, a 64-bit count that is not negative.
template <class Length>
Segments make_segments(Arena& arena, Index rows, Length length) {
  auto* offsets = arena.allocate<Index>(rows + 1);
  std::int64_t total = 0;
  offsets[0] = 0;
  for (Index row = 0; row < rows; ++row) {
    total += length(row);
    offsets[row + 1] = static_cast<Index>(total);
  }
  checked_count(total);
  return {offsets, rows};
}

inline Vector list_of(Arena& arena, Segments segments, const Vector& elements) {
  return packed_list(arena, segments.offsets, segments.rows, elements);
}

struct Flattened {
  Segments segments;
  Vector elements;
};

/// The elements of the lists that are in `rows` and not NULL; other rows are empty. A packed list is used in place.
Flattened flatten(Arena& arena, const Vector& list, Mask rows);

/// For each row, `segments.length(row)` values from `firsts[row]` on. Those past the source's end mean nothing.
Vector gather_ranges(Arena& arena, const Vector& source, const Index* firsts, Segments segments);

/// Whether `flatten` would copy nothing.
bool is_contiguous(const Vector& list, Mask rows);

/// A list's first `segments.length(row)` elements in each row, padded with NULLs.
Vector fit_elements(Arena& arena, const Vector& list, Segments segments);

/// The lists with only the elements in `keep`.
Vector keep_elements(Arena& arena, const Flattened& lists, Mask keep);

/// The rows that have an element in the mask.
Mask any_element(Arena& arena, Segments segments, Mask elements);

Mask rows_without_nulls(Arena& arena, const Flattened& lists);

/// Each row's value, once for each of its elements. The result may be constant.
Vector spread(Arena& arena, const Vector& by_row, Segments segments);

/// For each element, its position in its row plus `firsts[row]`, if given.
Index* count_up(Arena& arena, Segments segments, const Index* firsts = nullptr);

/// For each element, its row.
const Index* owners(Arena& arena, Segments segments);

/// The rows, the longest first, and otherwise in order.
std::span<Index> rows_by_length(Arena& arena, Segments segments);

}  // namespace iskra::inline vector
