// Arrow arrays as vectors. Most fixed-width values, the bytes of long texts and 32-bit offsets are not copied.
//
// Data that breaks Arrow's rules throws `MALFORMED_ARROW_DATA`, and a type that SQL lacks `UNSUPPORTED_ARROWTYPE`.
// As in Spark, an unsigned integer becomes the next wider type. Nanoseconds that are not zero are an error.
#pragma once

#include <iskra/arrow_abi.h>

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <cstdint>
#include "vector/arrow/layout.h"
#include "vector/batch.h"

namespace iskra::inline vector {

/// Owns an ArrowSchema, an ArrowArray or an ArrowArrayStream.
template <class Struct>
class ArrowOwner {
 public:
  /// Empty, for a producer to fill through `get()`.
  ArrowOwner() = default;
  /// Moves from `source`, which is then marked as released.
  explicit ArrowOwner(Struct& source) : value_(source) { source.release = nullptr; }
  ArrowOwner(const ArrowOwner&) = delete;
  ArrowOwner& operator=(const ArrowOwner&) = delete;
  ~ArrowOwner() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  Struct* get() { return &value_; }
  Struct* operator->() { return &value_; }
  Struct& operator*() { return value_; }

 private:
  Struct value_{};
};

Field import_field(const ArrowSchema& schema);
/// The columns of a record batch, whose schema is a struct.
Schema import_schema(const ArrowSchema& schema);

/// Borrows the array: the result lies in it and in the arena.
Vector import_vector(Arena& arena, const ArrowSchema& schema, const ArrowArray& array);

/// Takes over a record batch, also where it throws. The result has an owner.
Batch import_batch(const ArrowSchema& schema, ArrowArray& array);

/// Whether a column that is a dictionary of texts stays one.
enum class Dictionaries : std::uint8_t { expand, keep };

/// Takes over a stream of record batches, also where it throws. Its batches have owners, and at most 4,096 rows.
/// A column that `is_wanted` turns down is not read, and has the NULL type.
std::unique_ptr<BatchStream> import_stream(ArrowArrayStream& stream,
                                           const std::function<bool(const Field&)>& is_wanted = {},
                                           Dictionaries dictionaries = Dictionaries::expand);

/// A whole stream. A column that cannot be read has a fault, and values that must not be used.
struct ImportedTable {
  Schema schema;
  std::vector<Batch> batches;
  ColumnFaults faults;
};

/// Takes over a stream of record batches, also where it throws.
ImportedTable import_table(ArrowArrayStream& stream);

}  // namespace iskra::inline vector
