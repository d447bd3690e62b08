// The column model. A Vector is a view: it owns nothing, and is passed by value.
#pragma once

#include <iskra/type.h>

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "base/arena.h"
#include "types/kinds.h"
#include "types/scalars.h"
#include "vector/text_view.h"

namespace iskra::inline vector {

/// A position in a vector.
using Index = std::int32_t;

/// One byte a row, each 0 or 1. A null pointer means that all are 1.
using Mask = const std::uint8_t*;

inline bool is_set(Mask mask, Index row) { return mask == nullptr || mask[row] != 0; }

template <class T>
inline constexpr bool is_text = std::is_same_v<T, std::string_view> || std::is_same_v<T, Bytes>;

/// The type in which a vector holds the values of a C++ type from scalars.h.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, std::conditional_t<is_text<T>, TextView, T>>;

template <class T>
Stored<T> to_slot(const T& value) {
  if constexpr (std::is_same_v<T, Bytes>) {
    return TextView(value.bytes);
  } else {
    return static_cast<Stored<T>>(value);
  }
}

/// The value in one of the slots at `data`. A text may point into them, and an Int128 is a DECIMAL of either width.
template <class T>
T read_slot(const void* data, Storage storage, Index slot) {
  const auto* slots = static_cast<const Stored<T>*>(data);
  if constexpr (is_text<T>) {
    return T{slots[slot].view()};
  } else if constexpr (std::is_same_v<T, Int128>) {
    return storage == Storage::int64 ? static_cast<const std::int64_t*>(data)[slot] : slots[slot];
  } else {
    return static_cast<T>(slots[slot]);
  }
}

/// The storage whose slots have this type.
template <class T>
constexpr Storage storage_for() {
  static_assert(
      sizeof(T) <= 8 || std::is_same_v<T, TextView> || std::is_same_v<T, Interval> || std::is_same_v<T, Int128>,
      "No slot has this type. Texts become a vector through `text_vector`.");
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Storage::float32 : Storage::float64;
  if constexpr (std::is_same_v<T, TextView>) return Storage::text;
  if constexpr (std::is_same_v<T, Interval>) return Storage::interval;
  if constexpr (std::is_same_v<T, Int128>) return Storage::int128;
  // The rest are integers, or wrap one as Date does.
  if constexpr (sizeof(T) <= 2) return sizeof(T) == 1 ? Storage::int8 : Storage::int16;
  return sizeof(T) == 4 ? Storage::int32 : Storage::int64;
}

/// The values of one expression for `size` rows.
///
/// Every slot is well formed, under a NULL and in an inactive row too: a text can be read, and a list's range lies in
/// its child. Such a slot means nothing, though: a NULL list may cover real elements.
///
/// A dictionary holds, for each row, the position of one of its entries. Only a whole column can be one. `slice`,
/// `gather`, `expand` and the evaluator take it; all other code needs it expanded first.
struct Vector {
  /// The values, the starts of a list's ranges, or a dictionary's positions.
  const void* data = nullptr;
  Mask valid = nullptr;
  /// The ends of a list's ranges. Ranges may overlap, repeat and come in any order.
  const Index* ends = nullptr;
  /// A list's elements, a record's fields or a dictionary's entries. A child is never constant or a dictionary.
  const Vector* children = nullptr;
  Index size = 0;
  std::uint16_t child_count = 0;
  Storage storage = Storage::int8;
  /// Whether slot 0 stands for every row. The accessors below take slots; `expand` in gather.h makes them rows.
  bool constant = false;

  template <class T>
  [[nodiscard]] const Stored<T>* values() const {
    return static_cast<const Stored<T>*>(data);
  }
  [[nodiscard]] bool is_null(Index slot) const { return !is_set(valid, slot); }
  [[nodiscard]] Index slot(Index row) const { return constant ? 0 : row; }

  [[nodiscard]] const Index* starts() const { return values<Index>(); }
  [[nodiscard]] Index length(Index slot) const { return ends[slot] - starts()[slot]; }
  [[nodiscard]] const Vector& elements() const { return children[0]; }
  /// Whether a list's ranges follow one another, as Arrow's offsets do.
  [[nodiscard]] bool is_packed() const { return ends == starts() + 1; }

  [[nodiscard]] bool is_dictionary() const { return storage == Storage::dictionary; }
  [[nodiscard]] const Vector& entries() const { return children[0]; }

  /// A record's field as it is stored, without the record's own NULLs.
  [[nodiscard]] const Vector& field(std::size_t position) const { return children[position]; }
};

template <class T>
Vector flat_vector(const T* values, Index size, Mask valid = nullptr) {
  return {.data = values, .valid = valid, .size = size, .storage = storage_for<T>()};
}

inline Vector list_vector(Arena& arena, const Index* starts, const Index* ends, Index size, const Vector& elements,
                          Mask valid = nullptr) {
  auto* child = arena.allocate<Vector>(1);
  *child = elements;
  return {starts, valid, ends, child, size, 1, Storage::list};
}

/// A list over `size + 1` offsets.
inline Vector packed_list(Arena& arena, const Index* offsets, Index size, const Vector& elements,
                          Mask valid = nullptr) {
  return list_vector(arena, offsets, offsets + 1, size, elements, valid);
}

/// `fields` must live as long as the result, so it usually lies in an arena.
inline Vector record_vector(const Vector* fields, std::size_t count, Index size, Mask valid = nullptr) {
  return {nullptr, valid, nullptr, fields, size, static_cast<std::uint16_t>(count), Storage::record};
}

/// `size` NULLs of a type.
Vector null_vector(Arena& arena, const Type& type, Index size);

/// A count of elements as an Index. Throws `LIMIT_EXCEEDED.MEMORY` where it is too large for one.
Index checked_count(std::int64_t count);

/// One value of any type.
struct Cell {
  const Vector* vector;
  Index slot;

  [[nodiscard]] bool is_null() const { return vector->is_null(slot); }
  template <class T>
  [[nodiscard]] T as() const {
    return read_slot<T>(vector->data, vector->storage, slot);
  }
  [[nodiscard]] Index length() const { return vector->length(slot); }
  /// An array's element or a map's entry.
  [[nodiscard]] Cell element(Index position) const { return {vector->children, vector->starts()[slot] + position}; }
  [[nodiscard]] Cell field(std::size_t position) const { return {vector->children + position, slot}; }
};

inline Cell cell(const Vector& vector, Index row) { return {&vector, vector.slot(row)}; }

/// Calls `work(T{})` with the type of the slots of a flat storage.
template <class Work>
decltype(auto) with_flat_type(Storage storage, Work&& work) {
  // clang-format off
  switch (storage) {
    case Storage::int16: return work(std::int16_t{});
    case Storage::int32: return work(std::int32_t{});
    case Storage::int64: return work(std::int64_t{});
    case Storage::int128: return work(Int128{});
    case Storage::float32: return work(float{});
    case Storage::float64: return work(double{});
    case Storage::text: return work(TextView{});
    case Storage::interval: return work(Interval{});
    default: return work(std::int8_t{});
  }
  // clang-format on
}

inline bool is_flat(Storage storage) {
  return storage != Storage::list && storage != Storage::record && storage != Storage::dictionary;
}

/// Whether the slots are integers or floating-point numbers.
inline bool is_number(Storage storage) {
  return is_flat(storage) && storage != Storage::text && storage != Storage::interval;
}

/// The bytes in one slot of a flat storage.
inline std::size_t width_of(Storage storage) {
  return with_flat_type(storage, [](auto value) { return sizeof value; });
}

}  // namespace iskra::inline vector
