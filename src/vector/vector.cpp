#include "vector/vector.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <limits>

namespace iskra::inline vector {

Storage storage_of(const Type& type) {
  switch (type.kind()) {
    case Kind::null:
    case Kind::boolean:
    case Kind::int8:
      return Storage::int8;
    case Kind::int16:
      return Storage::int16;
    case Kind::int32:
    case Kind::date:
    case Kind::year_month:
      return Storage::int32;
    case Kind::int64:
    case Kind::timestamp:
    case Kind::timestamp_ntz:
    case Kind::day_time:
      return Storage::int64;
    case Kind::float32:
      return Storage::float32;
    case Kind::float64:
      return Storage::float64;
    case Kind::decimal:
      return Storage::int128;
    case Kind::string:
    case Kind::binary:
      return Storage::text;
    case Kind::interval:
      return Storage::interval;
    case Kind::array:
    case Kind::map:
      return Storage::list;
    case Kind::structure:
      break;
  }
  return Storage::record;
}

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
