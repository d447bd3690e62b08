// What a Table or a Column holds.
#pragma once

#include <iskra/table.h>

#include <iskra/error.h>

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

class StoredStream final : public BatchStream {
 public:
  explicit StoredStream(std::shared_ptr<const StoredRows> rows) : rows_(std::move(rows)) {}

  [[nodiscard]] const Schema& schema() const override { return rows_->schema; }
  std::optional<Batch> next() override {
    return next_ < rows_->batches.size() ? std::optional(rows_->batches[next_++]) : std::nullopt;
  }

 private:
  std::shared_ptr<const StoredRows> rows_;
  std::size_t next_ = 0;
};

/// Collects copies of the batches of a result.
class ResultRows {
 public:
  ResultRows(Schema schema, std::size_t memory_limit)
      : tracker(memory_limit), rows(std::make_shared<StoredRows>(StoredRows{std::move(schema)})) {}

  void add(const Batch& batch);
  /// The error of a row among those that are added next, with its number. It counts against the limit.
  Error error_in(Index row, const Error& error);

  MemoryTracker tracker;
  std::shared_ptr<StoredRows> rows;

 private:
  /// The batches share it, so that a large result lies in huge pages.
  std::shared_ptr<Arena> memory_ = std::make_shared<Arena>();
};

}  // namespace iskra
