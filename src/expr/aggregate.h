// The contracts of functions over many rows: aggregates and window functions.
//
// Such a function's `bind` gives an AggregateCall or a WindowCall, which holds one of the declarations below.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/query_context.h"
#include "expr/binding.h"
#include "vector/segments.h"
#include "vector/sorter.h"

namespace iskra::inline expr {

/// Ranges of rows, each of which gives one value. Neither their starts nor their ends ever decrease.
struct Frames {
  const Index* starts;
  const Index* ends;
  Index size;
};

/// An aggregate's arguments for some rows. None is constant.
struct Inputs {
  std::span<const Vector> columns;
  Index rows;

  const Vector& operator[](std::size_t argument) const { return columns[argument]; }
};

/// The state of one aggregate call for all groups. It is given either rows and then finished, or frames.
class Accumulator {
 public:
  Accumulator() = default;
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  virtual ~Accumulator() = default;

  /// Adds each row, in order, to its group, which is less than `group_count`. Without `groups`, all are in group 0.
  virtual void add(Arena& scratch, Inputs inputs, const Index* groups, Index group_count) = 0;
  /// Takes over what another accumulator of the same call has been given, where `Aggregate::merges` says that it can.
  virtual void merge(const Accumulator& /*other*/) {}
  /// Each group's value. It lies in the arena and in this object.
  virtual Vector finish(Arena& arena, Index group_count) = 0;
  /// Each frame's value. It may also lie in the inputs.
  virtual Vector over_frames(Arena& arena, Inputs inputs, Frames frames) = 0;
};

/// A key of WITHIN GROUP.
struct Ordering {
  Bound key;
  Direction direction;
};

/// `x ASC NULLS FIRST, y DESC NULLS LAST`.
std::string display_of(std::span<const Ordering> keys);

struct RowsFunction {
  /// The call as IGNORE NULLS makes it, where the function takes that. Without a name, it keeps the call's own.
  Bound ignoring_nulls;
};

struct Aggregate : RowsFunction {
  /// The node is the call, and outlives the accumulator.
  using Start = std::function<std::unique_ptr<Accumulator>(const Node&, QueryContext&)>;

  Start start;
  /// Whether a value that a group has seen makes no difference, so that it need not be kept.
  bool ignores_duplicates = false;
  /// Whether its value is the same for the rows in any order.
  bool ignores_order = false;
  /// Whether threads may accumulate parts of the rows and merge them, with just the result of one pass in row order.
  bool merges = false;
  /// Whether its window must be a whole partition.
  bool needs_whole_partition = false;
  /// Where the function takes WITHIN GROUP: the call as these keys, which may be none, and DISTINCT make it.
  std::function<Bound(Bound call, std::span<const Ordering> keys, bool distinct)> within_group;
};

std::shared_ptr<Aggregate> aggregate_of(Aggregate::Start start);

/// The call's node. `variant` tells it from other calls of the function with the same arguments.
NodePtr make_aggregate(const Binding& binding, Type type, std::shared_ptr<const Aggregate> aggregate,
                       std::string_view variant = {});

/// The rows of a window, sorted.
struct WindowRows {
  QueryContext& context;
  Arena& arena;
  Inputs inputs;
  Segments partitions;
  /// The stretches of each partition that tie in the order.
  Segments peers;
  /// Each row's frame, unless the function has its own.
  Frames frames;
};

struct WindowFunction : RowsFunction {
  std::function<Vector(const WindowRows&)> compute;
  /// The only frame that the function takes, as it shows in a column's name; empty if it takes any.
  std::string own_frame;
};

struct WindowBound {
  enum class Form : std::uint8_t {
    unbounded,
    rows,   // `offset` rows on from the current one
    peers,  // the current row's first or last peer
    value,  // the first or last row whose key is not beyond an argument; `offset` has the sign of the distance
  };
  Form form = Form::unbounded;
  std::int64_t offset = 0;
};

/// A call's OVER clause. The node's arguments are those of `plain`, the bounds that are values,
/// the partition's keys and the order's keys.
struct WindowSpec {
  /// The call of a window function or an aggregate, as its function made it.
  NodePtr plain;
  WindowBound start;
  WindowBound end;
  std::size_t partition_keys = 0;
  std::vector<Direction> order;
};

}  // namespace iskra::inline expr
