// Aggregates whose state has a fixed size.
//
// A rule has a `State`, and `add(state, values...)` for a row, `merge(state, later)` for the state of later rows and
// `finish(state, builder)`, which appends the value or throws. `add` reads the first arguments, and sees only the
// rows in which no argument is NULL. `is_exact` says that it never rounds, so that the order of the rows is free.
// A rule may have `add_batch(states, groups, present, rows, values...)`, a shortcut that gives false where it does
// not suit.
#pragma once

#include <memory>
#include <utility>

#include <span>
#include "base/buffer.h"
#include "expr/aggregate.h"
#include "vector/builder.h"
#include "vector/mask.h"

namespace iskra::inline functions {

/// Calls `emit` with the state of each frame, in time that is linear in the rows. `add(state, row)` adds a row.
/// Frames that share a start, and small ones, are added up in row order as Spark does it.
template <class State, class Add, class Merge, class Emit>
void accumulate_frames(QueryContext& context, Frames frames, Add add, Merge merge, Emit emit) {
  constexpr Index few_frames = 1024;
  const Index small = frames.size <= few_frames ? few_frames : 16;
  // `back` holds the rows [pivot, end), and `fronts[i]` the i + 1 rows before the pivot.
  Buffer<State> fronts(&context.tracker());
  State back{};
  Index pivot = 0;
  Index end = 0;
  checked_loop(0, frames.size, [&](Index frame) {
    const Index start = frames.starts[frame];
    if (start > pivot) {
      const bool restarts = start >= end || frames.ends[frame] - start <= small;
      back = State{};
      pivot = end = restarts ? start : end;
      fronts.truncate(0);
      checked_loop(0, pivot - start, [&](Index i) {
        State front{};
        add(front, pivot - 1 - i);
        if (i > 0) merge(front, fronts[i - 1]);
        fronts.push_back(front);
      });
    }
    checked_loop(end, frames.ends[frame], [&](Index row) { add(back, row); });
    end = frames.ends[frame];
    State whole = start == pivot ? back : fronts[pivot - 1 - start];
    if (start != pivot) merge(whole, back);
    emit(whole);
  });
}

template <class Rule, class... Values>
class Accumulating final : public Accumulator {
 public:
  using State = typename Rule::State;

  Accumulating(Rule rule, const Node& call, QueryContext& context)
      : rule_(std::move(rule)), call_(call), context_(context), states_(&context.tracker()) {}

  void add(Arena& scratch, Inputs inputs, const Index* groups, Index group_count) override {
    states_.resize(group_count);
    const Mask present = complete_rows(scratch, inputs);
    if (add_batch(inputs, present, groups, std::index_sequence_for<Values...>())) return;
    const auto add_row = adder(inputs, present, std::index_sequence_for<Values...>());
    State* states = states_.data();
    if (groups != nullptr) {
      // States outside the cache are all asked for first, since the branches below would wait for each in turn.
      constexpr std::size_t cached_bytes = std::size_t{256} << 10;
      if (group_count * sizeof(State) > cached_bytes) {
        for (Index row = 0; row < inputs.rows; ++row) __builtin_prefetch(states + groups[row]);
      }
#pragma GCC unroll 2
      for (Index row = 0; row < inputs.rows; ++row) add_row(states[groups[row]], row);
      return;
    }
    State state = states[0];
    for (Index row = 0; row < inputs.rows; ++row) add_row(state, row);
    states[0] = state;
  }

  void merge(const Accumulator& other) override {
    const Buffer<State>& later = static_cast<const Accumulating&>(other).states_;
    states_.resize(std::max(states_.size(), later.size()));
    checked_loop(0, later.size(), [&](std::size_t group) { rule_.merge(states_[group], later[group]); });
  }

  Vector finish(Arena& arena, Index group_count) override {
    states_.resize(group_count);
    Builder out(arena, call_.type, group_count);
    checked_loop(0, group_count, [&](Index group) { rule_.finish(states_[group], out); });
    return out.finish();
  }

  Vector over_frames(Arena& arena, Inputs inputs, Frames frames) override {
    Builder out(arena, call_.type, frames.size);
    accumulate_frames<State>(
        context_, frames, adder(inputs, complete_rows(arena, inputs), std::index_sequence_for<Values...>()),
        [this](State& state, const State& later) { rule_.merge(state, later); },
        [&](const State& state) { rule_.finish(state, out); });
    return out.finish();
  }

 private:
  static Mask complete_rows(Arena& arena, Inputs inputs) {
    Mask present = nullptr;
    for (const Vector& column : inputs.columns) present = both(arena, present, column.valid, inputs.rows);
    return present;
  }

  template <std::size_t... position>
  bool add_batch(Inputs inputs, Mask present, const Index* groups, std::index_sequence<position...> /*positions*/) {
    const std::span states(states_.data(), states_.size());
    if constexpr (requires {
                    rule_.add_batch(states, groups, present, 0, static_cast<const Stored<Values>*>(nullptr)...);
                  })
      return rule_.add_batch(states, groups, present, inputs.rows, inputs[position].template values<Values>()...);
    return false;
  }

  template <std::size_t... position>
  auto adder([[maybe_unused]] Inputs inputs, Mask present, std::index_sequence<position...> /*positions*/) const {
    return [rule = rule_, present, ... values = inputs[position].template values<Values>()](State& state, Index row) {
      if (is_set(present, row)) rule.add(state, static_cast<Values>(values[row])...);
    };
  }

  Rule rule_;
  const Node& call_;
  QueryContext& context_;
  Buffer<State> states_;
};

/// The call of an aggregate that follows a rule over arguments of these C++ types. An exact rule still
/// `depends_on_order` where a partial result can overflow, or where the first of equal values shows, as with the zeros.
template <class... Values, class Rule>
NodePtr accumulate(const Binding& binding, Type type, Rule rule, bool depends_on_order = false) {
  const auto aggregate = aggregate_of([rule](const Node& call, QueryContext& context) {
    return std::make_unique<Accumulating<Rule, Values...>>(rule, call, context);
  });
  aggregate->ignores_order = Rule::is_exact;
  aggregate->merges = Rule::is_exact && !depends_on_order;
  return make_aggregate(binding, std::move(type), aggregate);
}

}  // namespace iskra::inline functions
