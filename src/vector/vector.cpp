#include "vector/vector.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <limits>

namespace iskra::inline vector {

Vector null_vector(Arena& arena, const Type& type, Index size) {
  const Mask none = arena.allocate_zeroed<std::uint8_t>(size);
  const Storage storage = storage_of(type);
  if (storage == Storage::list) {
    return packed_list(arena, arena.allocate_zeroed<Index>(size + 1), size, null_vector(arena, type.element(), 0),
                       none);
  }
  if (storage == Storage::record) {
    auto* fields = arena.allocate<Vector>(type.fields().size());
    std::ranges::transform(type.fields(), fields,
                           [&](const Field& field) { return null_vector(arena, field.type, size); });
    return record_vector(fields, type.fields().size(), size, none);
  }
  return with_flat_type(storage, [&](auto value) {
    auto* values = arena.allocate<decltype(value)>(size);
    std::fill_n(values, size, value);
    return flat_vector(values, size, none);
  });
}

Index checked_count(std::int64_t count) {
  // The margin lets kernels add a block's width to a position.
  constexpr Index most = std::numeric_limits<Index>::max() - 1024;
  if (count > most) {
    throw Error("LIMIT_EXCEEDED.MEMORY", fmt::format("This needs {} elements at once; the most is {}.", count, most));
  }
  return static_cast<Index>(count);
}

}  // namespace iskra::inline vector
