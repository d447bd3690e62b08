// What a Table or a Column holds.
#pragma once

#include <iskra/table.h>

#include <memory>
#include <vector>

#include "column/batch.h"

namespace iskra {

struct StoredRows {
  Schema schema;
  /// Each has an owner.
  std::vector<Batch> batches;
  /// The rows up to the end of each batch.
  std::vector<std::size_t> ends;

  [[nodiscard]] std::size_t size() const { return ends.empty() ? 0 : ends.back(); }

  void add(Batch batch);
  /// Adds a copy of a result, which counts against the budget of all results.
  void add_copy(const Batch& batch, Budget& budget);
};

}  // namespace iskra
