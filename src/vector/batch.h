// Rows in transit between files, operators and printers.
#pragma once

#include <iskra/type.h>

#include <memory>
#include <optional>
#include <vector>

#include "vector/vector.h"

namespace iskra::inline vector {

/// Some rows of a table, by column. No column is constant. One that a scan gives may be a dictionary.
struct Batch {
  std::vector<Vector> columns;
  Index rows = 0;
  /// Keeps the columns' memory alive. Without it, they are valid only until their stream is next read.
  std::shared_ptr<const void> owner;
};

/// A compact copy of the batch that owns its memory. That memory counts against `budget`, if any, while it lives.
Batch owned_copy(const Batch& batch, MemoryTracker* tracker = nullptr);

/// Batches of one schema, read once and in order.
class BatchStream {
 public:
  BatchStream() = default;
  BatchStream(const BatchStream&) = delete;
  BatchStream& operator=(const BatchStream&) = delete;
  virtual ~BatchStream() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// The next batch, or nothing at the end.
  virtual std::optional<Batch> next() = 0;
};

}  // namespace iskra::inline vector
