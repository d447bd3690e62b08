// Typed values as VARIANT, and VARIANT in the structs that Arrow and Parquet store.
#pragma once

#include "types/variant/builder.h"
#include "vector/vector.h"

namespace iskra::inline vector {

[[gnu::always_inline]] inline Variant variant_in(Cell value) { return Variant(value.as<std::string_view>()); }

/// A struct, and a map with STRING keys, become objects. The type holds no interval and no TIME.
void append_variant(VariantBuilder& out, Cell value, const Type& type);

/// STRUCT<metadata: BINARY, value: BINARY>.
const Type& variant_storage_type();
/// The values as such structs.
Vector split_variants(Arena& arena, const Vector& variants);

/// Whether a struct has `metadata`, and `value` or the `typed_value` of Parquet's shredding.
bool stores_variant(const Type& type);
/// The values in such structs. Throws for those that are malformed.
Vector assemble_variants(Arena& arena, const Vector& records, const Type& type);

}  // namespace iskra::inline vector
