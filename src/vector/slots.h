// The one dispatch behind the kernels that only move values, and so need just their width.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "vector/lanes.h"
#include "vector/vector.h"

namespace iskra::inline vector {

/// Gives `work(Word{})` for a type as wide as a slot of `data`. The storage is not a record.
template <class Work>
const void* by_width(Storage storage, Work work) {
  const std::size_t width = is_flat(storage) ? width_of(storage) : sizeof(Index);
  if (width == sizeof(UInt128)) return work(Lanes<std::uint64_t, 16>{});
  const void* result = nullptr;
  with_unsigned(width, [&](auto word) { result = work(word); });
  return result;
}

/// The fields `make(i)` of a record like this one.
template <class Make>
const Vector* make_fields(Arena& arena, const Vector& record, Make make) {
  auto* fields = arena.allocate<Vector>(record.child_count);
  for (std::size_t i = 0; i < record.child_count; ++i) new (fields + i) Vector(make(i));
  return fields;
}

/// A vector of `size` rows. Each of its arrays is `move(Word{}, array)` of the source's, and each field of a record
/// is `move_field(field)`. A list keeps its elements, and a dictionary its entries.
template <class Move, class MoveField>
Vector move_slots(Arena& arena, const Vector& source, Index size, Move move, MoveField move_field) {
  const Mask valid = source.valid == nullptr ? nullptr : move(std::uint8_t{}, source.valid);
  if (source.storage == Storage::record) {
    const Vector* fields = make_fields(arena, source, [&](std::size_t i) { return move_field(source.field(i)); });
    return record_vector(fields, source.child_count, size, valid);
  }
  const void* data = by_width(source.storage, [&](auto word) { return move(word, source.data); });
  const Index* ends = source.storage == Storage::list ? move(Index{}, source.ends) : nullptr;
  return {data, valid, ends, source.children, size, source.child_count, source.storage};
}

}  // namespace iskra::inline vector
