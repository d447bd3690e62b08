// Moves values between vectors. The results are views: they share texts and elements with their inputs.
#pragma once

#include <cstddef>
#include <span>

#include "vector/vector.h"

namespace iskra::inline vector {

Vector expand_constant(Arena& arena, const Vector& constant);
Vector expand_dictionary(Arena& arena, const Vector& dictionary);

/// The same rows with a slot for each: neither a constant nor a dictionary.
inline Vector expand(Arena& arena, const Vector& vector) {
  if (vector.is_dictionary()) return expand_dictionary(arena, vector);
  return vector.constant ? expand_constant(arena, vector) : vector;
}

/// Row i is entry `positions[i]`, or NULL where that entry is or `valid[i]` is 0. There is at least one entry, and
/// even the position under a NULL is that of one.
Vector dictionary_vector(Arena& arena, const Vector& entries, std::span<const Index> positions, Mask valid);

/// A cell as a constant of `size` rows.
Vector repeat(Arena& arena, Cell value, Index size);

Vector slice(Arena& arena, const Vector& vector, Index first, Index size);

/// Row i of the result is row `rows[i]` of the vector, or NULL where `present[i]` is 0. Each of `rows` must be a row
/// of the vector, or 0 where it is not present. A dictionary stays one, as it does in `slice`.
Vector gather(Arena& arena, const Vector& vector, std::span<const Index> rows, Mask present = nullptr);

/// Reads a small vector into the cache, before it is gathered in an order that the processor cannot foresee.
void prefetch(const Vector& vector);

/// Row i of the result is that of `chosen` where `choice[i]` is set, otherwise that of `other`.
Vector select(Arena& arena, Mask choice, const Vector& chosen, const Vector& other);

/// The rows of one or more vectors of the same type, one after the other.
Vector concatenate(Arena& arena, std::span<const Vector> pieces);

/// The vector, NULL also where `valid` is 0.
Vector with_nulls(Arena& arena, const Vector& vector, Mask valid);

/// A record's field, NULL where the record is.
Vector field_of(Arena& arena, const Vector& record, std::size_t position);

}  // namespace iskra::inline vector
