// Public values to and from the cells of vectors.
#pragma once

#include <iskra/convert.h>
#include <iskra/value.h>

#include <bit>
#include <memory>

#include "expr/node.h"
#include "types/time_zone.h"
#include "vector/builder.h"
#include "vector/vector.h"

namespace iskra {

static_assert(std::endian::native == std::endian::little, "Convert stores every integer in 64 bits");

struct ValueAccess {
  struct Nested {
    const Vector* vector;
    const Type* type;
  };

  /// A flat value that is not NULL, without an owner.
  [[gnu::flatten]] static Value fixed(Cell cell, const Type& type) {
    Value value;
    value.tag_ = {type.kind(), static_cast<std::uint8_t>(type.precision()), static_cast<std::uint8_t>(type.scale())};
    const auto keep = [&value](auto bits) { std::memcpy(value.bits_.data(), &bits, sizeof bits); };
    with_flat_type(cell.vector->storage, [&]<class T>(T) {
      if constexpr (std::is_same_v<T, TextView>) {
        keep(cell.as<std::string_view>());
      } else if constexpr (std::is_same_v<T, std::int64_t>) {
        // A value holds any DECIMAL in 128 bits. Their low half is the slot again.
        keep(Int128{cell.as<T>()});
      } else {
        keep(cell.as<T>());
      }
    });
    return value;
  }

  /// Any value. The owner keeps the cell's vector, its data and the type.
  template <class Owner>
  static Value shared(Cell cell, const Type& type, Owner&& owner) {
    if (cell.is_null() || type.is(Kind::null)) return {};
    Value value = type.is_nested() ? Value({.kind = type.kind(), .slot = cell.slot}, Nested{cell.vector, &type})
                                   : fixed(cell, type);
    if (type.is_nested() || cell.vector->storage == Storage::text) value.owner_ = std::forward<Owner>(owner);
    return value;
  }

  static const Type& nested_type(const Value& value) { return *value.bits<Nested>().type; }
  static Cell nested_cell(const Value& value) { return {value.bits<Nested>().vector, value.tag_.slot}; }

  /// Whether a column of this type holds the value as it is.
  static bool has_type(const Value& value, const Type& type) {
    if (value.kind() != type.kind()) return false;
    if (is_in(type.kind(), KindGroup::nested)) return nested_type(value) == type;
    return value.tag_.first == type.precision() && value.tag_.second == type.scale() && !value.is_null();
  }

  /// A vector of one row over a value that is not NULL. It lies in the value and the arena.
  static Vector view(Arena& arena, const Value& value, Storage storage) {
    if (storage == Storage::text) return flat_vector(text_slot(arena, value), 1);
    return is_flat(storage) ? Vector{.data = value.bits_.data(), .size = 1, .storage = storage}
                            : nested_view(arena, value);
  }

  /// Puts the view of a flat value in `out`, given one without data. The evaluator copies a vector at once, 16 bytes at
  /// a time, and would stall on narrower stores.
  static void place_view(Arena& arena, const Value& value, const Vector& blank, Vector* out) {
    using Pointers = std::uintptr_t __attribute__((vector_size(2 * sizeof(void*))));
    static_assert(offsetof(Vector, data) == 0 && offsetof(Vector, valid) == sizeof(void*));
    const void* slot = value.bits_.data();
    if (blank.storage == Storage::text) slot = text_slot(arena, value);
    const Pointers first = {reinterpret_cast<std::uintptr_t>(slot), 0};
    std::memcpy(static_cast<void*>(new (out) Vector(blank)), &first, sizeof first);
  }

  template <class Bits>
  static Bits bits(const Value& value) {
    return value.bits<Bits>();
  }

 private:
  static const TextView* text_slot(Arena& arena, const Value& value) {
    return new (arena.allocate<TextView>(1)) TextView(value.bits<std::string_view>());
  }
  static Vector nested_view(Arena& arena, const Value& value);
};

/// Appends a value as one of `type`, sharing its texts. It converts between numbers that fit, between structs by the
/// names of their fields, and from a wall clock to an instant in `zone`. It throws for any other type.
void append_value(Builder& out, const Value& value, const Type& type, const TimeZone& zone);

/// The same as a vector of one row.
Vector to_vector(Arena& arena, const Value& value, const Type& type, const TimeZone& zone);

/// The error of a value that did not fit a column, with the column's name.
Error in_column(const Error& error, const Field& column);

/// The position of the field with this name, or else with this name in another case. Throws `condition`.
std::size_t position_of(std::string_view name, std::span<const Field> fields, std::string_view condition);

/// Throws unless a row has a value for each column.
void check_width(std::size_t values, const Schema& columns);

}  // namespace iskra
