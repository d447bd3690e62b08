// Aggregates that list, join or tally a group's values.
#include <fmt/format.h>

#include "expr/collation.h"
#include "expr/function.h"
#include "functions/aggregate/collect.h"
#include "vector/builder.h"
#include "vector/collation_keys.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/hash_table.h"
#include "vector/normal_form.h"

namespace iskra::inline functions {
namespace {

Vector list_values(const Collected& rows) {
  return list_vector(rows.arena, rows.frames.starts, rows.frames.ends, rows.frames.size, rows.inputs[0]);
}

/// How often each distinct value occurs in a frame that slides.
class Tally {
 public:
  /// A second input says how often each row counts.
  Tally(const Collected& rows, const Type& type)
      : weights_(rows.inputs.columns.size() > 1 ? rows.inputs[1].values<std::int64_t>() : nullptr),
        table_({{"", type}}, &rows.context.tracker()),
        values_(&rows.context.tracker()),
        entries_(&rows.context.tracker()),
        listed_(&rows.context.tracker()) {
    table_.number(normal_form(rows.arena, collation_keys(rows.arena, rows.inputs[0], type), type), rows.inputs.rows,
                  values_);
    entries_.resize(table_.size());
  }

  void enter(Index row) {
    ++rows_;
    Entry& entry = entries_[values_[row]];
    if (entry.count == 0) entry.row = row;
    entry.count += weight_of(row);
    if (!std::exchange(entry.is_listed, true)) listed_.push_back(values_[row]);
  }
  void leave(Index row) {
    entries_[values_[row]].count -= weight_of(row);
    // An empty frame starts its order afresh, so that no group's order depends on another's.
    if (--rows_ == 0) for_each([](Index) {});
  }

  [[nodiscard]] std::int64_t count_of(Index row) const { return entries_[values_[row]].count; }

  /// Calls `visit` with a row for each value in the frame, in the order in which they entered it.
  template <class Visit>
  void for_each(Visit visit) {
    std::size_t kept = 0;
    for (const Index value : listed_) {
      Entry& entry = entries_[value];
      entry.is_listed = entry.count > 0;
      if (!entry.is_listed) continue;
      listed_[kept++] = value;
      visit(entry.row);
    }
    listed_.truncate(kept);
  }

 private:
  [[nodiscard]] std::int64_t weight_of(Index row) const { return weights_ == nullptr ? 1 : weights_[row]; }

  struct Entry {
    std::int64_t count = 0;
    Index row = 0;
    bool is_listed = false;
  };

  const std::int64_t* weights_;
  HashTable table_;
  Buffer<Index> values_;  // by row
  Buffer<Entry> entries_;
  Buffer<Index> listed_;
  Index rows_ = 0;
};

Vector list_distinct_values(const Collected& rows) {
  Tally tally(rows, rows.type.element());
  Buffer<Index> picked(&rows.context.tracker());
  auto* offsets = rows.arena.allocate_zeroed<Index>(rows.frames.size + std::size_t{1});
  Index frame = 0;
  slide(
      rows, [&](Index row) { tally.enter(row); }, [&](Index row) { tally.leave(row); },
      [&] {
        tally.for_each([&](Index row) { picked.push_back(row); });
        offsets[++frame] = checked_count(std::ssize(picked));
      });
  return packed_list(rows.arena, offsets, rows.frames.size, gather(rows.arena, rows.inputs[0], picked));
}

/// Of values that are as frequent, the one that comes first in `tie_break`, or else the first to appear.
Vector most_frequent(const Collected& rows, std::optional<Direction> tie_break) {
  constexpr Index none = -1;
  const Vector keys = collation_keys(rows.arena, rows.inputs[0], rows.type);
  const Vector* values = &keys;
  Tally tally(rows, rows.type);
  Index best = none;
  std::int64_t best_count = 0;
  const auto offer = [&](Index row) {
    const std::int64_t count = tally.count_of(row);
    if (count < best_count) return;
    if (count == best_count && (!tie_break || compare({values, row}, {values, best}, *tie_break) >= 0)) return;
    best = row;
    best_count = count;
  };
  // After the first frame, only where the best value has left must all be looked at again.
  bool is_stale = true;
  const auto enter = [&](Index row) {
    tally.enter(row);
    if (!is_stale) offer(row);
  };
  const auto leave = [&](Index row) {
    tally.leave(row);
    is_stale = is_stale || tally.count_of(best) < best_count;
  };
  const std::span picked(rows.arena.allocate<Index>(rows.frames.size), rows.frames.size);
  auto* found = rows.arena.allocate<std::uint8_t>(rows.frames.size);
  Index frame = 0;
  slide(rows, enter, leave, [&] {
    if (std::exchange(is_stale, false)) {
      best_count = 0;
      tally.for_each(offer);
    }
    found[frame] = best_count > 0 ? 1 : 0;
    picked[frame++] = std::max(best, 0);
  });
  return gather(rows.arena, rows.inputs[0], picked, found);
}

std::shared_ptr<Aggregate> mode_aggregate(std::optional<Direction> tie_break) {
  return counting([tie_break](const Collected& rows) { return most_frequent(rows, tie_break); });
}

/// Spark's name for it has the direction reversed.
std::string ordered_mode_display(std::string_view key, bool descending) {
  return fmt::format("mode() WITHIN GROUP (ORDER BY {}{})", key, descending ? "" : " DESC");
}

Bound mode_within_group(Bound call, std::span<const Ordering> keys, bool distinct) {
  refuse_distinct(*call.node, distinct);
  if (!call.node->arguments.empty()) {
    if (keys.empty()) return call;
    throw Error("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS",
                "`mode` takes an argument or WITHIN GROUP, but not both.");
  }
  expect_one_key(*call.node, keys);
  const auto& [key, direction] = keys.front();
  return {
      remake(*call.node, {key.node}, key.node->type, mode_aggregate(direction), direction.descending ? " desc" : ""),
      ordered_mode_display(key.display, direction.descending)};
}

NodePtr bind_mode(Binding& binding) {
  std::optional<Direction> tie_break;
  if (binding.count() > 1) {
    const Cell deterministic = binding.expect_constant(1, "NON_FOLDABLE_ARGUMENT");
    if (deterministic.is_null()) binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_NULL", "`deterministic` is NULL.");
    if (!binding.type(1).is(Kind::boolean)) binding.refuse("UNEXPECTED_INPUT_TYPE", "`deterministic` is no BOOLEAN.");
    if (deterministic.as<bool>()) tie_break = Direction();
    binding.consume(1);
    const std::string& value = binding.arguments[0].display;
    binding.display = tie_break ? ordered_mode_display(value, false) : fmt::format("mode({})", value);
  }
  const auto aggregate = mode_aggregate(tie_break);
  aggregate->within_group = mode_within_group;
  return make_aggregate(binding, binding.count() == 0 ? Type() : binding.type(0), aggregate);
}

Vector join_values(const Collected& rows, std::string_view delimiter) {
  const auto* texts = rows.inputs[0].values<TextView>();
  // All rows are joined once, and each frame is a part of that text.
  auto* starts = rows.arena.allocate_zeroed<std::size_t>(rows.inputs.rows + std::size_t{1});
  for (Index row = 0; row < rows.inputs.rows; ++row)
    starts[row + 1] = starts[row] + texts[row].size() + delimiter.size();
  char* joined = rows.arena.allocate_text(starts[rows.inputs.rows]);
  checked_loop(0, rows.inputs.rows, [&](Index row) {
    std::ranges::copy(delimiter, std::ranges::copy(texts[row].view(), joined + starts[row]).out);
  });
  Builder out(rows.arena, rows.type, rows.frames.size);
  for (Index frame = 0; frame < rows.frames.size; ++frame) {
    const std::size_t start = starts[rows.frames.starts[frame]];
    if (rows.frames.starts[frame] == rows.frames.ends[frame]) {
      out.append_null();
    } else {
      out.append(std::string_view(joined + start, starts[rows.frames.ends[frame]] - start - delimiter.size()));
    }
  }
  return out.finish();
}

NodePtr bind_listagg(Binding& binding) {
  const Type type = binding.expect_one_of(0, {Kind::string, Kind::binary});
  if (!binding.type(1).is(Kind::null) && binding.expect_one_of(1, {Kind::string, Kind::binary}) != type) {
    binding.refuse("DATATYPE_MISMATCH.DATA_DIFF_TYPES",
                   "The values and the delimiter must be both STRING or both BINARY.");
  }
  const Cell given = binding.expect_constant(1);
  const auto join = [delimiter = std::string(given.is_null() ? "" : given.as<std::string_view>())](
                        const Collected& rows) { return join_values(rows, delimiter); };
  const std::string ordered_display = fmt::format("listagg({})", binding.displayed_arguments());
  binding.consume(1);
  const auto aggregate = collecting(join);
  aggregate->within_group = [=](Bound call, std::span<const Ordering> keys, bool distinct) -> Bound {
    if (keys.empty()) return call;
    std::vector<NodePtr> arguments = call.node->arguments;
    if (distinct && (keys.size() > 1 || !same_tree(*keys.front().key.node, *arguments.front()))) {
      throw Error("INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT",
                  "With DISTINCT, `listagg` orders only by the text that it joins.");
    }
    std::vector<Direction> order;
    for (const auto& [key, direction] : keys) {
      arguments.push_back(collation_key(key.node));
      order.push_back(direction);
    }
    const auto ordered = collecting(join, order);
    ordered->needs_whole_partition = true;
    const std::string clause = fmt::format(" WITHIN GROUP (ORDER BY {})", display_of(keys));
    return {remake(*call.node, std::move(arguments), type, ordered, clause), ordered_display + clause};
  };
  return make_aggregate(binding, type, aggregate);
}

}  // namespace

void define_lists(FunctionRegistry& registry) {
  registry.define("collect_list", "The values that are not NULL, as an array in row order.")
      .alias("array_agg")
      .parameters("expr")
      .display("collect_list({0})")
      .example("SELECT collect_list(id % 2) FROM range(3)", "[0, 1, 0]")
      .bind([](Binding& binding) {
        return make_aggregate(binding, Type::array(binding.type(0)), collecting(list_values));
      });
  registry.define("collect_set", "The distinct values that are not NULL, as an array in the order of their appearance.")
      .parameters("expr")
      .example("SELECT collect_set(id % 2) FROM range(3)", "[0, 1]")
      .bind([](Binding& binding) {
        if (binding.type(0).contains(Kind::map) || binding.type(0).has_collation()) {
          binding.refuse("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE",
                         "`collect_set` takes no maps, and no strings with a collation.");
        }
        const auto aggregate = collecting(list_distinct_values);
        aggregate->ignores_duplicates = true;
        return make_aggregate(binding, Type::array(binding.type(0)), aggregate);
      });
  registry.define("mode", "The most frequent value. Where `deterministic`, a tie goes to the least.")
      .parameters("expr?, deterministic?")
      .example("SELECT mode(x) FROM VALUES ('elm'), ('fir'), ('fir') AS t(x)", "fir")
      .bind(bind_mode);
  registry.define("listagg", "The texts that are not NULL, joined in row order or as WITHIN GROUP orders them.")
      .alias("string_agg")
      .parameters("expr, delimiter = NULL")
      .example("SELECT listagg(id, '>') WITHIN GROUP (ORDER BY id DESC) FROM range(3)", "2>1>0")
      .bind(bind_listagg);
}

}  // namespace iskra::inline functions
