#include "exec/pipeline_executor.h"

#include <algorithm>

#include "vector/gather.h"

namespace iskra::inline exec {
namespace {

/// A first batch is small, since nothing is known of what a row costs.
constexpr Index first_rows = 16;
constexpr Index growth = 16;

/// Batches fit the second-level cache, unless they would have too few rows to pay for a walk of the tree.
Index fitting_rows(Index rows, std::size_t bytes, Index most) {
  constexpr std::size_t cached_bytes = std::size_t{512} << 10;
  constexpr std::size_t most_bytes = std::size_t{8} << 20;
  constexpr std::size_t few_rows = 256;
  const std::size_t per_row = bytes / rows + 1;
  const std::size_t fitting = std::max(cached_bytes / per_row, std::min(few_rows, most_bytes / per_row));
  return static_cast<Index>(std::clamp<std::size_t>(fitting, 1, most));
}

/// The first stage's cursor.
class MorselCursor final : public Cursor {
 public:
  explicit MorselCursor(const Morsel& morsel) : morsel_(morsel) {}

  void start(Batch /*input*/) override { passed_ = 0; }
  [[nodiscard]] std::int64_t remaining() const override { return morsel_.rows - passed_; }
  void read(Chunk& chunk, Index count) override {
    chunk.batch = {morsel_.batch->columns, count};
    for (Vector& column : chunk.batch.columns) column = slice(chunk.arena, column, morsel_.first + passed_, count);
  }
  void advance(Index count) override { passed_ += count; }

 private:
  const Morsel& morsel_;
  Index passed_ = 0;
};

}  // namespace

/// Runs a stage's steps on a chunk.
class PipelineExecutor::Steps {
 public:
  Steps(Chunk& chunk, bool is_measured) : chunk_(chunk) {
    if (is_measured) since_ = Stopwatch::Clock::now();
  }

  void operator()(const Project& project) { chunk_.project(project.values); }

  void operator()(const Filter& filter) { chunk_.filter(filter.condition); }

  void operator()(const Compact& compact) {
    Batch& batch = chunk_.batch;
    const Mask active = std::exchange(chunk_.active, nullptr);
    std::optional<std::span<Index>> rows;
    if (!all(active, batch.rows)) rows = rows_in(chunk_.arena, active, batch.rows);
    if (!compact.tests.empty()) apply_tests(compact, rows);
    std::vector<Vector> kept;
    kept.reserve(compact.columns.size());
    const bool drops_rows = rows && std::ssize(*rows) < batch.rows;
    for (const Index column : compact.columns) {
      kept.push_back(drops_rows ? gather(chunk_.arena, batch.columns[column], *rows) : batch.columns[column]);
    }
    batch = {std::move(kept), drops_rows ? static_cast<Index>(rows->size()) : batch.rows};
  }

  void operator()(const Measure& measure) {
    const auto now = Stopwatch::Clock::now();
    measure.profile->rows += count(chunk_.active, chunk_.batch.rows);
    measure.profile->nanoseconds += std::chrono::nanoseconds(now - std::exchange(since_, now)).count();
  }

  /// Those of the current step.
  std::vector<TestRecord>* records = nullptr;

 private:
  /// The test that has kept the fewest rows goes first, and one that keeps nearly all is dropped.
  void apply_tests(const Compact& compact, std::optional<std::span<Index>>& rows) {
    constexpr std::int64_t enough_rows = 1 << 13;
    if (records->empty()) {
      for (const Compact::Test& test : compact.tests) records->push_back({&test});
    }
    for (auto& [test, seen, kept] : *records) {
      if (seen > enough_rows && kept > seen / 10 * 9) continue;
      seen += rows ? std::ssize(*rows) : chunk_.batch.rows;
      rows = test->filter->keep(chunk_.arena, chunk_.batch.columns[test->column], rows);
      kept += std::ssize(*rows);
    }
    std::ranges::sort(*records, {}, [](const TestRecord& record) {
      return static_cast<double>(record.kept) / static_cast<double>(record.seen + 1);
    });
  }

  Chunk& chunk_;
  Stopwatch::Clock::time_point since_;
};

PipelineExecutor::PipelineExecutor(std::span<const Stage> stages, Execution& execution)
    : stages_(stages), execution_(execution) {
  for (const Stage& stage : stages) {
    Level& level =
        levels_.emplace_back(&execution.context.tracker(), std::min(first_rows, execution.tuning.batch_rows));
    level.cursor = stage.make_cursor ? stage.make_cursor(execution.context) : std::make_unique<MorselCursor>(morsel_);
    level.records.resize(stage.steps.size());
  }
}

void PipelineExecutor::learn_from(const PipelineExecutor& other) {
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    levels_[i].batch_rows = other.levels_[i].batch_rows;
    levels_[i].morsel_total = other.levels_[i].morsel_total;
  }
}

Index PipelineExecutor::morsel_rows() const {
  const Level& first = levels_.front();
  std::int64_t rows = first.batch_rows;
  for (const Level& level : levels_) {
    if (level.morsel_total > 0) rows = std::min(rows, first.morsel_total * level.batch_rows / level.morsel_total);
  }
  return static_cast<Index>(std::max<std::int64_t>(rows, 1));
}

void PipelineExecutor::start(Morsel morsel) {
  morsel_ = std::move(morsel);
  for (Level& level : levels_) level.morsel_total = 0;
  Level& first = levels_.front();
  first.cursor->start({});
  first.morsel_total = morsel_.rows;
  first.error = morsel_.error;
}

bool PipelineExecutor::is_exhausted() const {
  const auto is_done = [](const Level& level) { return level.cursor->remaining() == 0 && !level.error; };
  return std::ranges::all_of(levels_, is_done);
}

std::optional<Batch> PipelineExecutor::next() {
  while (true) {
    Level& level = levels_[depth_];
    if (level.error) std::rethrow_exception(level.error);
    const std::int64_t remaining = level.cursor->remaining();
    if (remaining == 0) {
      if (depth_ == 0) return std::nullopt;
      levels_[depth_--].arena.reset();
      continue;
    }
    check_interrupt();
    Batch batch;
    const Index rows = fit_in_memory(level.batch_rows, remaining,
                                     [&](Index count) { batch = run_stage(level, stages_[depth_], count); });
    level.cursor->advance(rows);
    resize(level, rows, batch.rows);
    if (batch.rows == 0) continue;
    if (depth_ + 1 == stages_.size()) {
      for (Vector& column : batch.columns) column = expand(level.arena, column);
      return batch;
    }
    Level& below = levels_[++depth_];
    below.cursor->start(std::move(batch));
    below.morsel_total += below.cursor->remaining();
  }
}

Batch PipelineExecutor::run_stage(Level& level, const Stage& stage, Index rows) {
  level.arena.reset();
  Chunk chunk{execution_.context, level.arena};
  Steps steps(chunk, execution_.profile != nullptr);
  level.cursor->read(chunk, rows);
  for (std::size_t i = 0; i < stage.steps.size() && chunk.batch.rows > 0; ++i) {
    steps.records = &level.records[i];
    std::visit(steps, stage.steps[i]);
  }
  level.error = chunk.error;
  return std::move(chunk.batch);
}

void PipelineExecutor::resize(Level& level, Index rows, Index kept) const {
  // A few rows at the end of a morsel say little about the cost of many.
  if (2 * rows < level.batch_rows) return;
  // Where a filter leaves few rows, larger batches share out the fixed costs of the stages after it.
  const Index usual = execution_.tuning.batch_rows;
  const Index most = usual >= Tuning().batch_rows && kept < rows / 4 ? 4 * usual : usual;
  const std::size_t used = level.arena.used();
  const bool may_grow = used <= execution_.context.tracker().limit() / 64;
  level.batch_rows = fitting_rows(rows, used, std::min(most, may_grow ? growth * rows : rows));
}

}  // namespace iskra::inline exec
