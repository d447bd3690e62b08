// OVER: sorts all rows by partition and order, finds each row's frame, and computes the calls.
#include "query/operators.h"
#include "vector/column_collection.h"
#include "vector/gather.h"

namespace iskra::inline query {
namespace {

using Form = WindowBound::Form;

/// Finds one side of each row's frame.
struct Side {
  const WindowRows& rows;
  WindowBound bound;
  /// 1 for the side that lies after the frame's last row.
  Index past;
  /// For a bound that is a value: the sorted key, and each row's bound in the key's type.
  const Vector* keys;
  const Vector* limits;
  Direction direction;

  void fill(Index* out) const {
    const Segments& stretches = bound.form == Form::peers ? rows.peers : rows.partitions;
    checked_loop(0, stretches.rows, [&](Index stretch) {
      const Index begin = stretches.offsets[stretch];
      const Index end = stretches.offsets[stretch + 1];
      if (bound.form == Form::value) return search(out, begin, end);
      if (bound.form != Form::rows) return void(std::fill(out + begin, out + end, past != 0 ? end : begin));
      for (Index row = begin; row < end; ++row) {
        out[row] = static_cast<Index>(std::clamp<std::int64_t>(row + bound.offset + past, begin, end));
      }
    });
  }

  /// Whether a row lies before the side of another's frame.
  [[nodiscard]] bool lies_before(Index row, Index other) const {
    const bool overflowed = limits->is_null(other) && !keys->is_null(other);
    if (!overflowed) return compare({keys, row}, {limits, other}, direction) < past;
    return keys->is_null(row) ? direction.nulls_first : bound.offset > 0;
  }

  void search(Index* out, Index begin, Index end) const {
    Index side = begin;
    checked_loop(begin, end, [&](Index row) {
      while (side < end && lies_before(side, row)) ++side;
      out[row] = side;
    });
  }
};

/// Computes an aggregate once for each frame that differs from the one before.
Vector aggregate_frames(Accumulator& accumulator, const WindowRows& rows) {
  const Frames& frames = rows.frames;
  auto* starts = rows.arena.allocate<Index>(frames.size);
  auto* ends = rows.arena.allocate<Index>(frames.size);
  const std::span frame_of(rows.arena.allocate<Index>(frames.size), frames.size);
  Index count = 0;
  checked_loop(0, frames.size, [&](Index row) {
    starts[count] = frames.starts[row];
    ends[count] = frames.ends[row];
    count +=
        row == 0 || frames.starts[row] != frames.starts[row - 1] || frames.ends[row] != frames.ends[row - 1] ? 1 : 0;
    frame_of[row] = count - 1;
  });
  const Vector values = accumulator.over_frames(rows.arena, rows.inputs, {starts, ends, count});
  return count == frames.size ? values : gather(rows.arena, values, frame_of);
}

Vector aggregate_partitions(Accumulator& accumulator, const WindowRows& rows) {
  const std::span partition_of(owners(rows.arena, rows.partitions), rows.inputs.rows);
  accumulator.add(rows.arena, rows.inputs, partition_of.data(), rows.partitions.rows);
  return gather(rows.arena, accumulator.finish(rows.arena, rows.partitions.rows), partition_of);
}

class Windowed final : public Operator {
 public:
  Windowed(Stream input, Windowing windowing, const Execution& execution)
      : Operator(schema_with(*input, windowing.carried, windowing.calls)),
        input_(std::move(input)),
        windowing_(std::move(windowing)),
        context_(execution.context),
        batch_rows_(execution.batch_rows),
        rows_(input_->schema(), &context_.tracker()),
        sorted_columns_(input_->schema().size()),
        arena_(&context_.tracker()),
        batch_arena_(&context_.tracker()) {}

  std::optional<Batch> next() override {
    if (input_) {
      while (const std::optional<Batch> batch = input_->next()) rows_.append(batch->columns, batch->rows);
      input_.reset();
      if (rows_.size() > 0) compute();
    }
    if (position_ == rows_.size()) return std::nullopt;
    batch_arena_.reset();
    Batch batch{.rows = std::min(batch_rows_, rows_.size() - position_)};
    for (std::size_t i = 0; i < windowing_.carried; ++i) {
      const std::optional<Vector>& sorted = sorted_columns_[i];
      batch.columns.push_back(sorted
                                  ? slice(batch_arena_, *sorted, position_, batch.rows)
                                  : gather(batch_arena_, rows_.columns()[i], order().subspan(position_, batch.rows)));
    }
    for (const Vector& result : results_) batch.columns.push_back(slice(batch_arena_, result, position_, batch.rows));
    position_ += batch.rows;
    return batch;
  }

 private:
  [[nodiscard]] std::span<const Index> order() const { return sorter_->order(); }

  const Vector& sorted_column(Index position) {
    std::optional<Vector>& sorted = sorted_columns_[position];
    const Vector& stored = rows_.columns()[position];
    if (!sorted)
      sorted = windowing_.partition.empty() && windowing_.order.empty() ? stored : gather(arena_, stored, order());
    check_interrupt();
    return *sorted;
  }

  void compute() {
    sorter_ = std::make_unique<Sorter>(context_, rows_.size());
    for (const Index key : windowing_.partition) sorter_->refine(rows_.columns()[key]);
    const Segments partitions = sorter_->ties(arena_);
    for (const PlacedKey& key : windowing_.order) sorter_->refine(rows_.columns()[key.position], key.direction);
    const Segments peers = sorter_->ties(arena_);
    for (const PlacedCall& call : windowing_.calls) {
      std::vector<Vector> arguments;
      for (const Index position : call.arguments) arguments.push_back(sorted_column(position));
      try {
        results_.push_back(compute_call(*call.node->as<WindowCall>()->spec,
                                        {context_, arena_, {arguments, rows_.size()}, partitions, peers, {}}));
      } catch (const Error& error) {
        throw error.at(call.node->span);
      }
    }
  }

  Vector compute_call(const WindowSpec& call, WindowRows rows) {
    const std::span<const Vector> limits = rows.inputs.columns.subspan(call.plain->arguments.size());
    rows.inputs.columns = rows.inputs.columns.first(call.plain->arguments.size());
    if (const auto* window = call.plain->as<WindowCall>()) {
      const auto& function = window->function;
      if (function->own_frame.empty()) rows.frames = find_frames(call, rows, limits);
      return function->compute(rows);
    }
    accumulators_.push_back(call.plain->as<AggregateCall>()->function->start(*call.plain, context_));
    if (call.start.form == Form::unbounded && call.end.form == Form::unbounded) {
      return aggregate_partitions(*accumulators_.back(), rows);
    }
    rows.frames = find_frames(call, rows, limits);
    return aggregate_frames(*accumulators_.back(), rows);
  }

  Frames find_frames(const WindowSpec& call, const WindowRows& rows, std::span<const Vector> limits) {
    const Index size = rows.inputs.rows;
    const Vector* keys = limits.empty() ? nullptr : &sorted_column(windowing_.order.front().position);
    const Direction direction = limits.empty() ? Direction() : windowing_.order.front().direction;
    auto* starts = arena_.allocate<Index>(size);
    auto* ends = arena_.allocate<Index>(size);
    Side{rows, call.start, 0, keys, limits.data(), direction}.fill(starts);
    Side{rows, call.end, 1, keys, limits.empty() ? nullptr : &limits.back(), direction}.fill(ends);
    return {starts, tabulate(ends, size, [=](Index row) { return std::max(starts[row], ends[row]); }), size};
  }

  Stream input_;
  Windowing windowing_;
  QueryContext& context_;
  Index batch_rows_;
  ColumnCollection rows_;
  std::unique_ptr<Sorter> sorter_;
  std::vector<std::optional<Vector>> sorted_columns_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<Vector> results_;
  Arena arena_;
  Arena batch_arena_;
  Index position_ = 0;
};

}  // namespace

Stream windowed(Stream input, Windowing windowing, const Execution& execution) {
  return std::make_unique<Windowed>(std::move(input), std::move(windowing), execution);
}

}  // namespace iskra::inline query
