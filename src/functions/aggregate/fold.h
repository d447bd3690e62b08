// Aggregates whose state is large or grows, and takes one value at a time.
//
// A rule has `start(arena)`, which makes a `State`, `add(state, cell)` for each first argument that is not NULL, and
// `finish(state, builder)`. What a state allocates in the arena counts against the memory limit.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "expr/aggregate.h"
#include "vector/builder.h"

namespace iskra::inline functions {

template <class Rule>
class Folding final : public Accumulator {
 public:
  Folding(Rule rule, const Node& call, QueryContext& context)
      : rule_(std::move(rule)), call_(call), arena_(&context.tracker()) {}

  void add(Arena& /*scratch*/, Inputs inputs, const Index* groups, Index group_count) override {
    extend(group_count);
    checked_loop(0, inputs.rows,
                 [&](Index row) { add_row(states_[groups == nullptr ? 0 : groups[row]], inputs, row); });
  }

  Vector finish(Arena& arena, Index group_count) override {
    extend(group_count);
    Builder out(arena, call_.type, group_count);
    checked_loop(0, group_count, [&](Index group) { rule_.finish(states_[group], out); });
    return out.finish();
  }

  /// No value can leave a state, so only frames that share their start share their work.
  Vector over_frames(Arena& arena, Inputs inputs, Frames frames) override {
    Builder out(arena, call_.type, frames.size);
    for (Index frame = 0; frame < frames.size;) {
      arena_.reset();
      typename Rule::State state = rule_.start(arena_);
      const Index start = frames.starts[frame];
      for (Index end = start; frame < frames.size && frames.starts[frame] == start; ++frame) {
        check_interrupt();
        checked_loop(end, frames.ends[frame], [&](Index row) { add_row(state, inputs, row); });
        end = std::max(end, frames.ends[frame]);
        rule_.finish(state, out);
      }
    }
    return out.finish();
  }

 private:
  void extend(Index group_count) {
    while (std::ssize(states_) < group_count) states_.push_back(rule_.start(arena_));
  }
  void add_row(typename Rule::State& state, Inputs inputs, Index row) const {
    if (!inputs[0].is_null(row)) rule_.add(state, Cell{&inputs[0], row});
  }

  Rule rule_;
  const Node& call_;
  Arena arena_;
  std::vector<typename Rule::State> states_;
};

template <class Rule>
NodePtr fold(const Binding& binding, Type type, Rule rule) {
  return make_aggregate(binding, std::move(type), aggregate_of([rule](const Node& call, QueryContext& context) {
                          return std::make_unique<Folding<Rule>>(rule, call, context);
                        }));
}

}  // namespace iskra::inline functions
