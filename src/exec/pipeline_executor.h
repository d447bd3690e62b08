#pragma once

#include <deque>
#include <span>

#include "exec/morsel_queue.h"
#include "exec/pipeline.h"

namespace iskra::inline exec {

/// Runs a pipeline's stages on one thread, over one morsel after another. It sizes each stage's batches to the cache,
/// and splits one that does not fit the memory limit.
class PipelineExecutor {
 public:
  /// The stages must outlive the executor.
  PipelineExecutor(std::span<const Stage> stages, Execution& execution);

  /// Starts from the sizes that another has found.
  void learn_from(const PipelineExecutor& other);
  /// The rows that a morsel should have, so that it gives about one batch.
  [[nodiscard]] Index morsel_rows() const;

  void start(Morsel morsel);
  /// The morsel's next rows, which are valid until the next call. It gives the rows before a failing one, and only then
  /// throws.
  std::optional<Batch> next();
  /// Whether `next` has given the morsel's last rows.
  [[nodiscard]] bool is_exhausted() const;

 private:
  /// How well a test of keys has filtered so far.
  struct TestRecord {
    const Compact::Test* test;
    std::int64_t seen = 0;
    std::int64_t kept = 0;
  };

  /// A stage's way through its input.
  struct Level {
    Level(MemoryTracker* tracker, Index rows) : arena(tracker), batch_rows(rows) {}

    Arena arena;
    std::unique_ptr<Cursor> cursor;
    Index batch_rows;
    /// The rows that its cursor has had in this morsel.
    std::int64_t morsel_total = 0;
    std::exception_ptr error;
    std::vector<std::vector<TestRecord>> records;  // by step
  };

  class Steps;

  Batch run_stage(Level& level, const Stage& stage, Index rows);
  void resize(Level& level, Index rows, Index kept) const;

  std::span<const Stage> stages_;
  Execution& execution_;
  Morsel morsel_;
  std::deque<Level> levels_;
  std::size_t depth_ = 0;
};

}  // namespace iskra::inline exec
