// Aggregates that choose one row's value: the greatest, the least, the first or the last.
#include <fmt/format.h>

#include <limits>

#include <compare>
#include "base/simd.h"
#include "expr/function.h"
#include "functions/aggregate/accumulate.h"
#include "vector/column_collection.h"
#include "vector/compare.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// `max` and `min` of numbers.
template <class T, bool greatest>
struct Extreme {
  static constexpr T worst() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) return greatest ? -Limits::infinity() : Limits::quiet_NaN();
    return greatest ? Limits::min() : Limits::max();
  }
  struct State {
    T value = worst();
    bool seen = false;
  };
  static constexpr bool is_exact = true;

  static void add(State& state, T value) {
    const bool wins = greatest ? less_value(state.value, value) : less_value(value, state.value);
    state.value = wins ? value : state.value;
    state.seen = true;
  }
  static bool add_batch(std::span<State> states, const Index* groups, Mask present, Index rows, const T* values)
    requires std::is_integral_v<T>
  {
    if (groups != nullptr || present != nullptr || rows == 0) return false;
    add(states[0], vectorized(rows, [=] {
          T best = worst();
          for (Index row = 0; row < rows; ++row)
            best = greatest ? std::max(best, values[row]) : std::min(best, values[row]);
          return best;
        }));
    return true;
  }
  static void merge(State& state, const State& later) {
    if (later.seen) add(state, later.value);
  }
  static void finish(const State& state, Builder& out) { state.seen ? out.append(state.value) : out.append_null(); }
};

/// Which row's first argument is the result. The last argument is the key.
struct Choice {
  /// 1 for the greatest key, -1 for the least, and 0 where all keys tie.
  int sign = 0;
  bool later_wins_tie = false;
  bool skips_null = true;
};

class Choosing final : public Accumulator {
 public:
  Choosing(Choice choice, const Node& call, QueryContext& context)
      : choice_(choice), context_(context), chosen_(&context.tracker()), changed_(&context.tracker()) {
    for (const NodePtr& argument : call.arguments) schema_.push_back({"", argument->type});
    kept_ = std::make_unique<ColumnCollection>(schema_, &context.tracker());
  }

  void add(Arena& scratch, Inputs inputs, const Index* groups, Index group_count) override {
    chosen_.resize(group_count);
    changed_.truncate(0);
    const Index kept = kept_->size();
    checked_count(std::int64_t{kept} + inputs.rows);
    const Vector& keys = inputs.columns.back();
    const Vector& kept_keys = kept_->columns().back();
    // Until the batch ends, its rows count on from the kept ones.
    for (Index row = 0; row < inputs.rows; ++row) {
      if (choice_.skips_null && keys.is_null(row)) continue;
      const Index group = groups == nullptr ? 0 : groups[row];
      Index& best = chosen_[group].row;
      if (best != none && !beats({&keys, row}, best < kept ? Cell{&kept_keys, best} : Cell{&keys, best - kept}))
        continue;
      if (best < kept) changed_.push_back(group);
      best = kept + row;
    }
    const std::span rows(scratch.allocate<Index>(changed_.size()), changed_.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = std::exchange(chosen_[changed_[i]].row, kept + static_cast<Index>(i)) - kept;
    }
    kept_->append(inputs.columns, rows);
    if (kept_->size() / 2 > group_count + 16) drop_beaten(scratch);
  }

  Vector finish(Arena& arena, Index group_count) override {
    chosen_.resize(group_count);
    return values(arena, kept_->columns().front());
  }

  Vector over_frames(Arena& arena, Inputs inputs, Frames frames) override {
    const Vector* keys = &inputs.columns.back();
    const auto merge = [&](State& state, State later) {
      if (state.row == none || (later.row != none && beats({keys, later.row}, {keys, state.row}))) state = later;
    };
    const auto add_row = [&](State& state, Index row) {
      if (!choice_.skips_null || !keys->is_null(row)) merge(state, {row});
    };
    accumulate_frames<State>(context_, frames, add_row, merge, [this](State state) { chosen_.push_back(state); });
    return values(arena, inputs[0]);
  }

 private:
  static constexpr Index none = -1;
  struct State {
    Index row = none;
  };

  [[nodiscard]] bool beats(Cell later, Cell earlier) const {
    if (choice_.sign == 0) return choice_.later_wins_tie;
    if (later.vector->storage == Storage::text)
      return wins(later.vector->values<TextView>()[later.slot] <=> earlier.vector->values<TextView>()[earlier.slot]);
    return wins(compare(later, earlier) <=> 0);
  }

  [[nodiscard]] bool wins(std::strong_ordering order) const {
    return std::is_eq(order) ? choice_.later_wins_tie : std::is_gt(order) == (choice_.sign > 0);
  }

  void drop_beaten(Arena& scratch) {
    auto* rows = scratch.allocate<Index>(chosen_.size());
    Index count = 0;
    for (State& state : chosen_) {
      if (state.row == none) continue;
      rows[count] = std::exchange(state.row, count);
      ++count;
    }
    auto survivors = std::make_unique<ColumnCollection>(schema_, &context_.tracker());
    survivors->append(kept_->columns(), std::span(rows, count));
    kept_ = std::move(survivors);
  }

  [[nodiscard]] Vector values(Arena& arena, const Vector& source) const {
    const auto size = static_cast<Index>(chosen_.size());
    const State* states = chosen_.data();
    const Index* rows =
        tabulate(arena.allocate<Index>(size), size, [=](Index i) { return std::max(states[i].row, 0); });
    const Mask found =
        tabulate(arena.allocate<std::uint8_t>(size), size, [=](Index i) { return states[i].row != none; });
    return gather(arena, source, {rows, chosen_.size()}, found);
  }

  Choice choice_;
  QueryContext& context_;
  Schema schema_;
  std::unique_ptr<ColumnCollection> kept_;
  Buffer<State> chosen_;
  Buffer<Index> changed_;  // the groups that chose a row of this batch
};

std::shared_ptr<Aggregate> choosing(Choice choice) {
  return aggregate_of(
      [choice](const Node& call, QueryContext& context) { return std::make_unique<Choosing>(choice, call, context); });
}

template <bool greatest>
NodePtr bind_extreme(Binding& binding) {
  const Type& type = binding.type(0);
  binding.expect_orderable(type);
  const auto of = [&]<class T>(T) { return accumulate<T>(binding, type, Extreme<T, greatest>(), type.is_floating()); };
  // clang-format off
  switch (storage_of(type)) {
    case Storage::int32: return of(std::int32_t{});
    case Storage::int64: return of(std::int64_t{});
    case Storage::float32: return of(float{});
    case Storage::float64: return of(double{});
    default: return make_aggregate(binding, type, choosing({.sign = greatest ? 1 : -1}));
  }
  // clang-format on
}

Function::Bind bind_extreme_by(int sign) {
  return [sign](Binding& binding) {
    binding.expect_orderable(binding.type(1));
    return make_aggregate(binding, binding.type(0), choosing({.sign = sign, .later_wins_tie = true}));
  };
}

Function::Bind bind_end(bool last) {
  return [last](Binding& binding) {
    bool skips_null = false;
    if (binding.count() > 1) {
      binding.expect_kind(1, Kind::boolean);
      const Cell flag = binding.expect_constant(1);
      if (flag.is_null()) binding.refuse_type(1, "true or false");
      skips_null = flag.as<bool>();
      binding.arguments.pop_back();
    }
    binding.display = fmt::format("{}({})", binding.name(), binding.displayed_arguments());
    const auto make = [&](bool skips, NodePtr ignoring_nulls) {
      const auto aggregate = choosing({.later_wins_tie = last, .skips_null = skips});
      aggregate->ignoring_nulls.node = std::move(ignoring_nulls);
      return make_aggregate(binding, binding.type(0), aggregate, skips ? " ignore nulls" : "");
    };
    return make(skips_null, make(true, nullptr));
  };
}

}  // namespace

void define_choices(FunctionRegistry& registry) {
  registry.define("max", "The greatest value that is not NULL. NaN is the greatest number.")
      .parameters("expr")
      .example("SELECT max(x) FROM VALUES (3), (NULL), (8) AS t(x)", "8")
      .bind(bind_extreme<true>);
  registry.define("min", "The least value that is not NULL.")
      .parameters("expr")
      .example("SELECT min(x) FROM VALUES (3), (NULL), (8) AS t(x)", "3")
      .bind(bind_extreme<false>);
  registry.define("max_by", "The value in the row with the greatest key; the last such row wins.")
      .parameters("value, key")
      .example("SELECT max_by(tree, age) FROM VALUES ('ash', 40), ('oak', 90) AS t(tree, age)", "oak")
      .bind(bind_extreme_by(1));
  registry.define("min_by", "The value in the row with the least key; the last such row wins.")
      .parameters("value, key")
      .example("SELECT min_by(tree, age) FROM VALUES ('ash', 40), ('oak', 90) AS t(tree, age)", "ash")
      .bind(bind_extreme_by(-1));
  registry.define("first", "The value in the first row, or the first that is not NULL.")
      .alias("first_value")
      .alias("any_value")
      .parameters("expr, ignore_nulls?")
      .example("SELECT first(x) IGNORE NULLS FROM VALUES (NULL), (3), (8) AS t(x)", "3")
      .bind(bind_end(false));
  registry.define("last", "The value in the last row, or the last that is not NULL.")
      .alias("last_value")
      .parameters("expr, ignore_nulls?")
      .example("SELECT last(x, true) FROM VALUES (3), (8), (NULL) AS t(x)", "8")
      .bind(bind_end(true));
}

}  // namespace iskra::inline functions
