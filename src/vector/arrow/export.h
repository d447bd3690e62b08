// Vectors as Arrow arrays. Fixed-width values are not copied. The consumer releases each result.
#pragma once

#include <iskra/arrow_abi.h>

#include <memory>

#include "vector/batch.h"

namespace iskra::inline vector {

ArrowSchema export_field(const Field& field);
/// The schema of a record batch: a struct of the columns.
ArrowSchema export_schema(const Schema& schema);

/// The result keeps `owner`, which keeps the vector's memory alive. Without an owner, the values are copied.
ArrowArray export_vector(const Vector& vector, const Type& type, std::shared_ptr<const void> owner);
ArrowArray export_batch(const Batch& batch, const Schema& schema);

/// An exception from the stream becomes the consumer's error code and message.
ArrowArrayStream export_stream(std::unique_ptr<BatchStream> stream);

}  // namespace iskra::inline vector
