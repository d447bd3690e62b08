// Functions of a row's place in its window.
#include <fmt/format.h>

#include "expr/aggregate.h"
#include "expr/function.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra::inline functions {
namespace {

constexpr std::string_view running_rows = "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW";

using Compute = std::function<Vector(const WindowRows&)>;

NodePtr make_window(const Binding& binding, Type type, Compute compute, std::string_view own_frame,
                    Bound ignoring_nulls = {}) {
  const auto function = std::make_shared<WindowFunction>();
  function->compute = std::move(compute);
  function->own_frame = own_frame;
  function->ignoring_nulls = std::move(ignoring_nulls);
  return finish(binding.draft(WindowCall{function}, std::move(type)));
}

/// A row's place in its partition, counted from 0.
struct Place {
  Index row;
  Index size;
  Index first_peer;
  Index peers_end;
  Index peer_groups_before;
};

template <class T, class Value>
Compute by_place(Value value) {
  return [value](const WindowRows& rows) {
    T* out = rows.arena.allocate<T>(rows.inputs.rows);
    const Index* partition = rows.partitions.offsets;
    Index first_group = 0;
    checked_loop(0, rows.peers.rows, [&](Index group) {
      const Index begin = rows.peers.offsets[group];
      const Index end = rows.peers.offsets[group + 1];
      if (begin == partition[1]) {
        ++partition;
        first_group = group;
      }
      const Index base = partition[0];
      for (Index row = begin; row < end; ++row) {
        out[row] = value(Place{row - base, partition[1] - base, begin - base, end - base, group - first_group});
      }
    });
    return flat_vector(out, rows.inputs.rows);
  };
}

/// Spark takes any arguments for a rank, and ignores them.
template <class Value>
Function::Bind bind_place(Value value, std::string_view frame = running_rows) {
  return [=](Binding& binding) {
    using T = decltype(value(Place()));
    binding.arguments.clear();
    return make_window(binding, kind_of<T>, by_place<T>(value), frame);
  };
}

/// Takes a constant INT out of the call.
std::int32_t take_count(Binding& binding, std::size_t argument, bool must_be_positive) {
  binding.expect_kind(argument, Kind::int32);
  const Cell given = binding.expect_constant(argument);
  if (given.is_null() || (must_be_positive && given.as<std::int32_t>() <= 0)) {
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                   fmt::format("Argument {} of `{}` must be {}.", argument + 1, binding.name(),
                               must_be_positive ? "positive" : "a number, not NULL"));
  }
  const auto count = given.as<std::int32_t>();
  binding.consume(argument);
  return count;
}

NodePtr bind_ntile(Binding& binding) {
  const auto tile = [tiles = take_count(binding, 0, true)](Place place) {
    // The first tiles take one row more than the others.
    const Index small = place.size / tiles;
    const Index large_tiles = place.size % tiles;
    const Index in_large = large_tiles * small + large_tiles;
    return 1 + (place.row < in_large ? place.row / (small + 1) : large_tiles + (place.row - in_large) / small);
  };
  return make_window(binding, Kind::int32, by_place<std::int32_t>(tile), running_rows);
}

/// The rows that count: all, or those whose first argument is not NULL.
class Counted {
 public:
  Counted(const WindowRows& rows, bool skips_null) {
    const Mask present = skips_null ? rows.inputs[0].valid : nullptr;
    if (present == nullptr) return;
    rows_ = rows_in(rows.arena, present, rows.inputs.rows).data();
    before_ = rows.arena.allocate_zeroed<Index>(rows.inputs.rows + std::size_t{1});
    for (Index row = 0; row < rows.inputs.rows; ++row) before_[row + 1] = before_[row] + present[row];
  }

  /// How many lie before a row.
  [[nodiscard]] std::int64_t before(Index row) const { return before_ == nullptr ? row : before_[row]; }
  /// The one with so many before it, if it lies in [begin, end); otherwise -1.
  [[nodiscard]] Index find(std::int64_t number, Index begin, Index end) const {
    if (number < before(begin) || number >= before(end)) return -1;
    return rows_ == nullptr ? static_cast<Index>(number) : rows_[number];
  }

 private:
  const Index* rows_ = nullptr;
  Index* before_ = nullptr;
};

/// The first argument in other rows, and the second, if any, in the row itself where the other is -1.
Vector values_at(const WindowRows& rows, Index* sources) {
  const Index size = rows.inputs.rows;
  const Mask found = tabulate(rows.arena.allocate<std::uint8_t>(size), size, [=](Index i) { return sources[i] >= 0; });
  tabulate(sources, size, [=](Index i) { return std::max(sources[i], 0); });
  const Vector values = gather(rows.arena, rows.inputs[0], std::span(sources, size), found);
  return rows.inputs.columns.size() > 1 ? select(rows.arena, found, values, rows.inputs[1]) : values;
}

Compute shifted(std::int64_t offset, bool skips_null) {
  return [=](const WindowRows& rows) {
    const Counted counted(rows, skips_null && offset != 0);
    auto* sources = rows.arena.allocate<Index>(rows.inputs.rows);
    const Index* partition = rows.partitions.offsets;
    checked_loop(0, rows.inputs.rows, [&](Index row) {
      if (row == partition[1]) ++partition;
      const std::int64_t from = offset > 0 ? counted.before(row + 1) - 1 : counted.before(row);
      sources[row] = counted.find(from + offset, partition[0], partition[1]);
    });
    return values_at(rows, sources);
  };
}

Function::Bind bind_shift(int sign) {
  return [sign](Binding& binding) {
    const Type type = binding.type(0);
    binding.expect(2, type);
    if (binding[2]->is_null()) binding.consume(2);
    const std::string written = binding.arguments[1].display;
    const std::int64_t offset = sign * std::int64_t{take_count(binding, 1, false)};
    const std::string frame =
        fmt::format("ROWS BETWEEN {0} FOLLOWING AND {0} FOLLOWING", sign > 0 ? written : fmt::to_string(offset));
    return make_window(binding, type, shifted(offset, false), frame,
                       {make_window(binding, type, shifted(offset, true), frame)});
  };
}

NodePtr bind_nth_value(Binding& binding) {
  const std::string display = fmt::format("nth_value({}) ignore nulls", binding.displayed_arguments());
  binding.expect(1, Kind::int32);
  const auto nth = [number = take_count(binding, 1, true)](bool skips_null) -> Compute {
    return [=](const WindowRows& rows) {
      const Counted counted(rows, skips_null);
      auto* sources = rows.arena.allocate<Index>(rows.inputs.rows);
      checked_loop(0, rows.inputs.rows, [&](Index row) {
        const Index start = rows.frames.starts[row];
        sources[row] = counted.find(counted.before(start) + number - 1, start, rows.frames.ends[row]);
      });
      return values_at(rows, sources);
    };
  };
  const Type& type = binding.type(0);
  return make_window(binding, type, nth(false), {}, {make_window(binding, type, nth(true), {}), display});
}

void define_ranks(FunctionRegistry& registry) {
  registry.define("row_number", "The row's number in its partition, from 1.")
      .parameters("")
      .example("SELECT row_number() OVER (ORDER BY id div 2) FROM range(3)", "1; 2; 3")
      .bind(bind_place([](Place place) { return place.row + 1; }));
  registry.define("rank", "One more than the number of rows before the row and its peers.")
      .parameters("ignored...")
      .display("RANK()")
      .example("SELECT rank() OVER (ORDER BY id div 2) FROM range(3)", "1; 1; 3")
      .bind(bind_place([](Place place) { return place.first_peer + 1; }));
  registry.define("dense_rank", "The rank without gaps after ties.")
      .parameters("ignored...")
      .display("DENSE_RANK()")
      .example("SELECT dense_rank() OVER (ORDER BY id div 2) FROM range(3)", "1; 1; 2")
      .bind(bind_place([](Place place) { return place.peer_groups_before + 1; }));
  registry.define("percent_rank", "The rank on a scale from 0 to 1.")
      .parameters("ignored...")
      .display("PERCENT_RANK()")
      .example("SELECT percent_rank() OVER (ORDER BY id) FROM range(3)", "0.0; 0.5; 1.0")
      .bind(bind_place([](Place place) { return place.first_peer / std::max(place.size - 1.0, 1.0); }));
  registry.define("cume_dist", "The share of the partition's rows up to the row's last peer.")
      .parameters("")
      .example("SELECT cume_dist() OVER (ORDER BY id) FROM range(2)", "0.5; 1.0")
      .bind(bind_place([](Place place) { return static_cast<double>(place.peers_end) / place.size; },
                       "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"));
  registry.define("ntile", "The number of the row's part, where the partition is cut into nearly equal parts.")
      .parameters("buckets = 1")
      .example("SELECT ntile(2) OVER (ORDER BY id) FROM range(3)", "1; 1; 2")
      .bind(bind_ntile);
}

}  // namespace

void define_windows(FunctionRegistry& registry) {
  define_ranks(registry);
  registry.define("lag", "The value so many rows earlier, or the default where there is no such row.")
      .parameters("expr, offset = 1, default = NULL")
      .example("SELECT lag(id) OVER (ORDER BY id) FROM range(3)", "NULL; 0; 1")
      .bind(bind_shift(-1));
  registry.define("lead", "The value so many rows later, or the default where there is no such row.")
      .parameters("expr, offset = 1, default = NULL")
      .example("SELECT lead(id, 2, -1) OVER (ORDER BY id) FROM range(3)", "2; -1; -1")
      .bind(bind_shift(1));
  registry.define("nth_value", "The value in the nth row of the frame, counted from 1.")
      .parameters("expr, n")
      .example("SELECT nth_value(id, 2) OVER (ORDER BY id) FROM range(3)", "NULL; 1; 1")
      .bind(bind_nth_value);
}

}  // namespace iskra::inline functions
