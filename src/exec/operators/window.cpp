// Sorts the rows by partition and order, finds each row's frame, and computes the calls. Threads take different
// partitions.
#include "exec/operators/window.h"

#include "expr/aggregate.h"
#include "vector/gather.h"

namespace iskra::inline exec {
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
  /// As in Spark, an integer bound that overflows is an error only once a row is compared with it.
  bool overflow_fails;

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
    if (overflow_fails) throw Error("ARITHMETIC_OVERFLOW", "The bound of a RANGE frame overflows its key's type.");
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

/// Computes the calls for the partitions of one run.
class Window {
 public:
  Window(const Windowing& windowing, SortedRun& run, QueryContext& context)
      : windowing_(windowing), run_(run), context_(context) {}

  void compute() {
    run_.refine(windowing_.partition);
    const Segments partitions = run_.ties();
    run_.refine(windowing_.order);
    const Segments peers = run_.ties();
    run_.finish();
    for (const PlacedCall& call : windowing_.calls) {
      std::vector<Vector> arguments;
      for (const Index position : call.arguments) arguments.push_back(run_.column(position));
      try {
        run_.added.push_back(
            compute_call(*call.node, {context_, run_.arena, {arguments, run_.size()}, partitions, peers, {}}));
      } catch (const Error& error) {
        throw error.at(call.node->span);
      }
    }
  }

 private:
  Vector compute_call(const Node& node, WindowRows rows) {
    const WindowSpec& spec = *node.as<WindowCall>()->spec;
    const std::span<const Vector> limits = rows.inputs.columns.subspan(spec.plain->arguments.size());
    rows.inputs.columns = rows.inputs.columns.first(spec.plain->arguments.size());
    if (const auto* call = spec.plain->as<WindowCall>()) {
      if (call->function->own_frame.empty()) rows.frames = find_frames(node, rows, limits);
      return call->function->compute(rows);
    }
    const std::shared_ptr<Accumulator> accumulator =
        spec.plain->as<AggregateCall>()->function->start(*spec.plain, context_);
    run_.owners.push_back(accumulator);
    if (spec.start.form == Form::unbounded && spec.end.form == Form::unbounded)
      return aggregate_partitions(*accumulator, rows);
    rows.frames = find_frames(node, rows, limits);
    return aggregate_frames(*accumulator, rows);
  }

  Frames find_frames(const Node& node, const WindowRows& rows, std::span<const Vector> limits) {
    const WindowSpec& spec = *node.as<WindowCall>()->spec;
    const bool overflow_fails = !limits.empty() && node.arguments.back()->type.is_integral();
    const Index size = rows.inputs.rows;
    const Vector* keys = limits.empty() ? nullptr : &run_.column(windowing_.order.front().position);
    const Direction direction = limits.empty() ? Direction() : windowing_.order.front().direction;
    auto* starts = run_.arena.allocate<Index>(size);
    auto* ends = run_.arena.allocate<Index>(size);
    Side{rows, spec.start, 0, keys, limits.data(), direction, overflow_fails}.fill(starts);
    Side{rows, spec.end, 1, keys, limits.empty() ? nullptr : &limits.back(), direction, overflow_fails}.fill(ends);
    return {starts, tabulate(ends, size, [=](Index row) { return std::max(starts[row], ends[row]); }), size};
  }

  const Windowing& windowing_;
  SortedRun& run_;
  QueryContext& context_;
};

}  // namespace

Splits window(const Batch& table, const Windowing& windowing, Execution& execution, OperatorProfile* profile) {
  const auto runs =
      split_into_runs(table, windowing.partition.empty() ? nullptr : windowing.partition.data(), execution);
  execution.for_each(runs.size(), table.rows, [&](std::size_t i) {
    const Stopwatch stopwatch(profile);
    Window(windowing, *runs[i], execution.context).compute();
  });
  Splits splits;
  for (const auto& run : runs) SortedRun::add_splits(run, windowing.carried, splits);
  return splits;
}

}  // namespace iskra::inline exec
