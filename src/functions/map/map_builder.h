// Every map is made here, so that its keys are checked in one place.
#pragma once

#include "functions/array/arguments.h"
#include "vector/segments.h"

namespace iskra::inline functions {

/// The type of a map that a function makes. Throws where the key type cannot be one.
Type checked_map_type(const Binding& binding, const Type& key, const Type& value);

/// A map for each row of the call, from a key and a value for each element of `segments`. A NULL key fails its row.
/// So does a repeated key, unless `last_key_wins` (`Settings::last_key_wins`).
Vector make_maps(Call& call, Segments segments, const Vector& keys, const Vector& values, bool last_key_wins);

/// The same from records (key, value). Only this way does Spark store a key of -0.0 as 0.0.
Vector make_maps(Call& call, const Flattened& entries, bool last_key_wins);

/// The same for keys that are known to be sound.
Vector assemble_maps(Arena& arena, Segments segments, const Vector& keys, const Vector& values);

/// The lists of the maps' keys (part 0) or values (part 1).
Vector map_part(const Vector& maps, std::size_t part);

/// Casts the keys of the map in argument 0, and the key in argument 1, to a common type.
void unify_with_key(Binding& binding, Widening widening);

}  // namespace iskra::inline functions
