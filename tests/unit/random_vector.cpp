#include "random_vector.h"

#include <algorithm>
#include <array>
#include <limits>

namespace iskra::testing {
namespace {

template <class T>
T random_value(std::mt19937& random, const Type& type) {
  if constexpr (std::is_same_v<T, TextView>) {
    constexpr std::array<std::string_view, 12> texts = {"",
                                                        "a",
                                                        "b",
                                                        "1",
                                                        "-7",
                                                        "żółw",
                                                        "a shared prefix, one",
                                                        "a shared prefix, two",
                                                        " padded ",
                                                        "say \"hi\", twice",
                                                        "two\nlines",
                                                        "back\\slash"};
    return TextView(texts[random() % texts.size()]);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return {1, static_cast<std::int32_t>(random() % 3), 0};
  } else if constexpr (std::is_floating_point_v<T>) {
    using Limits = std::numeric_limits<T>;
    constexpr std::array<T, 6> edges = {
        T{0}, -T{0}, Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), Limits::denorm_min()};
    return random() % 6 == 0 ? edges[random() % edges.size()]
                             : static_cast<T>(static_cast<int>(random() % 64) - 32) / 10;
  } else {
    if (type.is(Kind::boolean)) return static_cast<T>(random() % 2);
    if (type.is_integral() && random() % 32 == 0)
      return random() % 2 == 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    return static_cast<T>(static_cast<int>(random() % 12) - 3);
  }
}

/// Neither an entry nor a key is NULL.
Vector random_entries(Arena& arena, std::mt19937& random, const Type& type, Index size) {
  auto* fields = arena.allocate<Vector>(2);
  fields[0] = random_vector(arena, random, type.key(), size);
  fields[0].valid = nullptr;
  fields[1] = random_vector(arena, random, type.value(), size);
  return record_vector(fields, 2, size);
}

Vector random_lists(Arena& arena, std::mt19937& random, const Type& type, Index size) {
  const auto length = [&random] { return static_cast<Index>(random() % 24 == 0 ? random() % 80 : random() % 6); };
  auto* starts = arena.allocate<Index>(size + 1);
  starts[0] = static_cast<Index>(random() % 3);
  for (Index row = 0; row < size; ++row) starts[row + 1] = starts[row] + length();
  const Vector elements = type.is(Kind::map) ? random_entries(arena, random, type, starts[size])
                                             : random_vector(arena, random, type.element(), starts[size]);
  if (random() % 3 != 0) return packed_list(arena, starts, size, elements);
  auto* ends = arena.allocate<Index>(size);
  for (Index row = 0; row < size; ++row) {
    starts[row] = static_cast<Index>(random() % (elements.size + 1));
    ends[row] = std::min(elements.size, starts[row] + length());
  }
  return list_vector(arena, starts, ends, size, elements);
}

}  // namespace

Vector random_vector(Arena& arena, std::mt19937& random, const Type& type, Index size) {
  Vector vector;
  if (storage_of(type) == Storage::list) {
    vector = random_lists(arena, random, type, size);
  } else if (type.is(Kind::structure)) {
    auto* fields = arena.allocate<Vector>(type.fields().size());
    std::ranges::transform(type.fields(), fields,
                           [&](const Field& field) { return random_vector(arena, random, field.type, size); });
    vector = record_vector(fields, type.fields().size(), size);
  } else {
    vector = with_flat_type(storage_of(type), [&]<class T>(T) {
      T* values = arena.allocate<T>(size);
      std::generate_n(values, size, [&] { return random_value<T>(random, type); });
      return flat_vector(values, size);
    });
  }
  if (random() % 3 != 0) {
    auto* valid = arena.allocate<std::uint8_t>(size);
    std::generate_n(valid, size, [&random] { return random() % 8 != 0; });
    vector.valid = valid;
  }
  return vector;
}

}  // namespace iskra::testing
