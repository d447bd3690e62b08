// What a Table or a Column holds.
#pragma once

#include <iskra/table.h>

#include <memory>
#include <vector>

#include "vector/batch.h"

namespace iskra {

struct StoredRows {
  Schema schema;
  /// Each has an owner.
  std::vector<Batch> batches;
  /// The rows up to the end of each batch.
  std::vector<std::size_t> ends;

  [[nodiscard]] std::size_t size() const { return ends.empty() ? 0 : ends.back(); }

  void add(Batch batch);
};

/// Collects copies of the batches of a result.
class ResultRows {
 public:
  ResultRows(Schema schema, std::size_t memory_limit)
      : tracker(memory_limit), rows(std::make_shared<StoredRows>(StoredRows{std::move(schema)})) {}

  void add(const Batch& batch);

  MemoryTracker tracker;
  std::shared_ptr<StoredRows> rows;

 private:
  /// The batches share it, so that a large result lies in huge pages.
  std::shared_ptr<Arena> memory_ = std::make_shared<Arena>();
};

}  // namespace iskra
