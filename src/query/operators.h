// The streams that run a plan's steps. Each reads its input's columns by position.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "query/lane.h"
#include "query/plan.h"

namespace iskra::inline query {

/// What the operators of a statement share.
struct Execution {
  QueryContext& context;
  /// The most rows in a batch.
  Index batch_rows;
  int threads;
  bool hoists;
};

/// The stream of an optimised plan's output. The run must outlive it.
Stream execute(const Plan& plan, const Execution& execution);

/// Runs stages over the input, on several threads where there is enough of it.
Stream pipeline(Stream input, std::vector<Stage> stages, Schema schema, const Execution& execution);

/// An aggregate or a window call, and the positions of its arguments.
struct PlacedCall {
  NodePtr node;
  std::vector<Index> arguments;
};

struct PlacedKey {
  Index position;
  Direction direction;
};

/// The groups of an aggregation, which its input's threads may look up ahead of it.
class SharedGroups;
std::shared_ptr<SharedGroups> make_groups(const Schema& keys, QueryContext& context);
/// An INT for each row: the group of these keys, or a negative number where it is not known yet.
NodePtr known_group(const std::shared_ptr<SharedGroups>& groups, std::vector<NodePtr> keys);

struct Grouping {
  std::shared_ptr<SharedGroups> groups;
  /// The keys are the first columns.
  std::size_t key_count = 0;
  /// The column of `known_group`, if there is one.
  std::optional<Index> known;
  std::vector<PlacedCall> calls;
};

/// Gives the keys and then the calls.
Stream grouped(Stream input, Grouping grouping, const Execution& execution);

/// Gives the first `carried` columns.
Stream sorted(Stream input, std::size_t carried, std::vector<PlacedKey> keys, std::optional<Index> wanted,
              const Execution& execution);

struct Windowing {
  std::size_t carried = 0;
  std::vector<Index> partition;
  std::vector<PlacedKey> order;
  std::vector<PlacedCall> calls;
};

/// Gives the first `carried` columns and then the calls.
Stream windowed(Stream input, Windowing windowing, const Execution& execution);

/// The columns of a stream before `count`, and then those of some calls.
Schema schema_with(const BatchStream& input, std::size_t count, std::span<const PlacedCall> calls);

}  // namespace iskra::inline query
