#include "query/lane.h"

#include <algorithm>

#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/segments.h"

namespace iskra::inline query {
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

/// Runs a stage's instructions.
class Machine {
 public:
  Machine(QueryContext& context, Arena& arena, Batch batch)
      : context_(context), arena_(arena), batch_(std::move(batch)) {}

  void operator()(const Stage::Append& append) { batch_.columns.push_back(expand(arena_, compute(append.value))); }

  void operator()(const Stage::Narrow& narrow) {
    const Mask passing = true_rows(arena_, compute(narrow.condition));
    active_ = both(arena_, active_, passing, batch_.rows);
  }

  void operator()(const Stage::Keep& keep) {
    std::vector<Vector> kept;
    kept.reserve(keep.columns.size());
    for (const Index column : keep.columns) kept.push_back(batch_.columns[column]);
    batch_.columns = std::move(kept);
    const Mask active = std::exchange(active_, nullptr);
    if (all(active, batch_.rows)) return;
    const std::span<const Index> rows = rows_in(arena_, active, batch_.rows);
    for (Vector& column : batch_.columns) column = gather(arena_, column, rows);
    batch_.rows = static_cast<Index>(rows.size());
  }

  Batch& batch() { return batch_; }
  /// The error of the row that follows the batch.
  std::exception_ptr error;

 private:
  Vector compute(const Program& program) {
    EvalContext eval{context_, arena_, batch_.rows, batch_.columns.data()};
    const Vector values = program.run(eval, active_);
    if (const Index failed = first_failed_row(eval); failed < eval.size) {
      error = std::make_exception_ptr(to_error(*eval.failures[failed]));
      std::uint8_t* before = copy_mask(arena_, active_, eval.size);
      std::fill(before + failed, before + eval.size, 0);
      active_ = before;
    }
    return values;
  }

  QueryContext& context_;
  Arena& arena_;
  Batch batch_;
  Mask active_ = nullptr;
};

}  // namespace

Lane::Lane(std::span<const Stage> stages, QueryContext& context, Index most_rows)
    : stages_(stages), context_(context), most_rows_(most_rows) {
  for (std::size_t i = 0; i < stages.size(); ++i)
    levels_.emplace_back(&context.tracker(), std::min(first_rows, most_rows));
}

void Lane::start(const Morsel& morsel) {
  Level& level = levels_.front();
  level.input = morsel.batch->columns;
  level.position = morsel.first;
  level.end = morsel.first + morsel.rows;
  // The morsel was cut to size, and a slight change of mind is not worth a second batch.
  level.preferred = std::max(level.preferred, std::min(morsel.rows, 2 * level.preferred));
}

std::optional<Batch> Lane::next(bool splits) {
  while (true) {
    Level& level = levels_[depth_];
    if (level.error) std::rethrow_exception(level.error);
    if (level.position == level.end) {
      if (depth_ == 0) return std::nullopt;
      levels_[depth_--].arena.reset();
      continue;
    }
    check_interrupt();
    const auto rows = static_cast<Index>(std::min<std::int64_t>(level.preferred, level.end - level.position));
    Batch batch;
    try {
      batch = run_stage(level, stages_[depth_], rows);
    } catch (const Error& error) {
      if (!splits || rows == 1 || !is_out_of_memory(error)) throw;
      level.preferred = (rows + 7) / 8;
      continue;
    }
    level.position += rows;
    // A few rows at the end of a morsel say little about the cost of many.
    if (2 * rows >= level.preferred) {
      const std::size_t used = level.arena.used();
      const Index growing = std::min(most_rows_, used > context_.tracker().limit() / 64 ? rows : growth * rows);
      level.preferred = fitting_rows(rows, used, growing);
    }
    if (batch.rows == 0) continue;
    if (depth_ + 1 == stages_.size()) return batch;
    descend(std::move(batch));
  }
}

Batch Lane::run_stage(Level& level, const Stage& stage, Index rows) {
  level.arena.reset();
  Batch input{depth_ == 0 ? level.input : unnest(level, stage.unnest, rows), rows};
  if (depth_ == 0) {
    for (Vector& column : input.columns) column = slice(level.arena, column, static_cast<Index>(level.position), rows);
  }
  Machine machine(context_, level.arena, std::move(input));
  for (const auto& instruction : stage.instructions) {
    std::visit(machine, instruction);
    if (machine.batch().rows == 0) break;
  }
  level.error = machine.error;
  return std::move(machine.batch());
}

void Lane::descend(Batch batch) {
  Level& level = levels_[++depth_];
  const Index least = stages_[depth_].unnest.outer ? 1 : 0;
  level.input = std::move(batch.columns);
  const Vector& arrays = level.input.back();
  level.row_ends.resize(batch.rows);
  level.position = level.end = 0;
  for (Index row = 0; row < batch.rows; ++row) {
    level.row_ends[row] = level.end += std::max(least, arrays.is_null(row) ? 0 : arrays.length(row));
  }
}

std::vector<Vector> Lane::unnest(Level& level, const Stage::Unnest& unnest, Index rows) {
  Arena& arena = level.arena;
  const Vector& arrays = level.input.back();
  const std::int64_t* ends = level.row_ends.data();
  const auto first =
      static_cast<Index>(std::ranges::upper_bound(level.row_ends, level.position) - level.row_ends.begin());
  const auto last =
      static_cast<Index>(std::ranges::lower_bound(level.row_ends, level.position + rows) - level.row_ends.begin());
  const Index count = last + 1 - first;

  // The arrays from `first` to `last`, cut to the positions that this batch takes.
  auto* offsets = arena.allocate<Index>(count + 1);
  offsets[0] = 0;
  tabulate(offsets + 1, count,
           [=, from = level.position](Index i) { return std::min<std::int64_t>(ends[first + i] - from, rows); });
  const Segments segments{offsets, count};
  auto* starts = arena.allocate<Index>(count);
  std::copy_n(arrays.starts() + first, count, starts);
  starts[0] += static_cast<Index>(level.position - (first == 0 ? 0 : ends[first - 1]));
  const std::span owner(owners(arena, segments), rows);
  const std::span elements(count_up(arena, segments, starts), rows);
  std::uint8_t* present = unnest.outer ? filled_mask(arena, rows, true) : nullptr;
  for (Index i = 0; unnest.outer && i < count; ++i) {
    if (!arrays.is_null(first + i) && arrays.length(first + i) > 0) continue;
    present[offsets[i]] = 0;
    elements[offsets[i]] = 0;
  }

  std::vector<Vector> columns;
  for (const Vector& column : std::span(level.input).first(level.input.size() - 1)) {
    columns.push_back(gather(arena, slice(arena, column, first, count), owner));
  }
  Vector structs = arrays.elements();
  auto* fields = arena.allocate<Vector>(unnest.fields.size());
  std::ranges::transform(unnest.fields, fields, [&](Index field) { return structs.field(field); });
  structs = gather(arena, record_vector(fields, unnest.fields.size(), structs.size, structs.valid), elements, present);
  for (std::size_t i = 0; i < unnest.fields.size(); ++i) columns.push_back(field_of(arena, structs, i));
  return columns;
}

}  // namespace iskra::inline query
