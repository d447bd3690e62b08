// Aggregates that need all of a group's values at once.
#pragma once

#include <functional>
#include <vector>

#include "expr/aggregate.h"
#include "vector/column_collection.h"

namespace iskra::inline functions {

/// The rows whose first argument is not NULL, and the frames over them. A group is a frame.
struct Collected {
  QueryContext& context;
  Arena& arena;
  const Type& type;  // of the result
  Inputs inputs;
  Frames frames;
};

using Reduce = std::function<Vector(const Collected&)>;

/// Keeps the rows until it is finished.
class Collecting : public Accumulator {
 public:
  Collecting(Reduce reduce, std::vector<Direction> order, const Node& call, QueryContext& context);

  void add(Arena& scratch, Inputs inputs, const Index* groups, Index group_count) override;
  Vector finish(Arena& arena, Index group_count) override {
    return reduce_groups(arena, {rows_->columns(), rows_->size()}, group_count);
  }
  Vector over_frames(Arena& arena, Inputs inputs, Frames frames) override;

 protected:
  /// Drops all other rows.
  void keep_rows(std::span<const Index> kept);
  /// `inputs` has a row for each that is kept.
  Vector reduce_groups(Arena& arena, Inputs inputs, Index group_count);

  Reduce reduce_;
  std::vector<Direction> order_;
  const Node& call_;
  QueryContext& context_;
  std::unique_ptr<ColumnCollection> rows_;
  /// It is empty where all are in group 0.
  Buffer<Index> groups_;
};

/// For a function of one argument that needs only how often each value occurs. Where a group's values repeat much,
/// `reduce` gets each once, in the order in which they first appear, and a second column of BIGINT counts.
std::shared_ptr<Aggregate> counting(Reduce reduce);

/// `reduce` gives each frame's value. With `order`, a group's rows are sorted by the arguments after the first.
std::shared_ptr<Aggregate> collecting(Reduce reduce, std::vector<Direction> order = {});

/// Moves a range of rows from frame to frame: tells of each row that enters or leaves it, and then calls `emit()`.
template <class Enter, class Leave, class Emit>
void slide(const Collected& rows, Enter enter, Leave leave, Emit emit) {
  Index start = 0;
  Index end = 0;
  for (Index frame = 0; frame < rows.frames.size; ++frame) {
    if (frame % 64 == 0) check_interrupt();
    checked_loop(start, std::min(end, rows.frames.starts[frame]), leave);
    start = rows.frames.starts[frame];
    checked_loop(std::max(start, end), rows.frames.ends[frame], enter);
    end = rows.frames.ends[frame];
    emit();
  }
}

// The checks of WITHIN GROUP that functions share.
void expect_one_key(const Node& call, std::span<const Ordering> keys);
void refuse_distinct(const Node& call, bool distinct);

/// The call with other arguments, another type and another aggregate.
NodePtr remake(const Node& call, std::vector<NodePtr> arguments, Type type, std::shared_ptr<const Aggregate> aggregate,
               std::string_view variant);

}  // namespace iskra::inline functions
