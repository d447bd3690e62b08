// Percentiles. The approximate ones are those that Spark gives for a single partition.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>

#include "expr/function.h"
#include "functions/aggregate/collect.h"
#include "functions/aggregate/quantile_summary.h"
#include "functions/cast/cast.h"
#include "types/decimal.h"
#include "vector/builder.h"
#include "vector/compare.h"

namespace iskra::inline functions {
namespace {

struct Request {
  std::vector<double> shares;
  bool gives_array = false;
  bool interpolates = true;
  bool descending = false;
  /// The inverse of the error that a rank may have, or 0 for none.
  std::int64_t accuracy = 0;
};

/// Spark computes percentiles in DOUBLE, whatever the type.
double* to_doubles(Arena& arena, const Vector& values, const Type& type) {
  auto* numbers = arena.allocate<double>(values.size);
  if (type.is(Kind::decimal)) {
    for (Index row = 0; row < values.size; ++row)
      numbers[row] = to_double({cell(values, row).as<Int128>(), type.scale()});
    return numbers;
  }
  with_flat_type(values.storage, [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) std::copy_n(values.values<T>(), values.size, numbers);
  });
  return numbers;
}

void append_number(Builder& out, const Type& type, double number) {
  if (type.is(Kind::decimal)) {
    const auto digits = rescale(to_decimal(number), type);
    return digits ? out.append(*digits) : out.append_null();
  }
  with_flat_type(storage_of(type), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      constexpr T most = std::numeric_limits<T>::max();
      out.append(number >= static_cast<double>(most) ? most : static_cast<T>(number));
    } else if constexpr (std::is_floating_point_v<T>) {
      out.append(static_cast<T>(number));
    }
  });
}

template <class Percentile>
void append_shares(Builder& out, const Type& type, const Request& request, Percentile percentile) {
  if (request.shares.empty()) return out.append_null();
  if (!request.gives_array) return append_number(out, type, percentile(request.shares.front()));
  for (const double share : request.shares) append_number(out.elements(), type.element(), percentile(share));
  out.close();
}

/// Appends the percentiles of `count` values, of which `nth(i)` gives the one with i before it in ascending order.
template <class Nth>
void append_percentiles(Builder& out, const Type& type, const Request& request, std::int64_t count, Nth nth) {
  if (count == 0) return out.append_null();
  const auto at = [&](double position) {
    const auto last = static_cast<double>(count - 1);
    const std::int64_t rank = position >= last ? count - 1 : static_cast<std::int64_t>(std::max(position, 0.0));
    return nth(request.descending ? count - 1 - rank : rank);
  };
  const auto percentile = [&](double share) {
    if (!request.interpolates) return at(std::ceil(share * static_cast<double>(count)) - 1);
    const double position = share * static_cast<double>(count - 1);
    const double lower = at(std::floor(position));
    const double upper = position == std::floor(position) ? lower : at(std::ceil(position));
    if (lower == upper) return lower;
    return (std::ceil(position) - position) * lower + (position - std::floor(position)) * upper;
  };
  append_shares(out, type, request, percentile);
}

/// For some groups, the summary of the rows that came before those that are kept.
using Summaries = std::map<Index, QuantileSummary>;

QuantileSummary& summary_of(Summaries& summaries, Index group, const Request& request) {
  return summaries.try_emplace(group, 1.0 / static_cast<double>(request.accuracy)).first->second;
}

/// Frames that share no rows each select among their own.
void select_in_place(const Collected& rows, const Request& request, double* numbers, Summaries& summaries,
                     Builder& out) {
  for (Index frame = 0; frame < rows.frames.size; ++frame) {
    double* begin = numbers + rows.frames.starts[frame];
    double* end = numbers + rows.frames.ends[frame];
    // A summary of fewer values is exact.
    if (request.accuracy > 0 && (2 * (end - begin) >= request.accuracy || summaries.contains(frame))) {
      QuantileSummary& summary = summary_of(summaries, frame, request);
      summary.add({begin, end});
      append_shares(out, rows.type, request, [&](double share) { return summary.quantile(share); });
      summaries.erase(frame);
      continue;
    }
    double* first_nan = std::partition(begin, end, [](double number) { return number == number; });
    // Nothing before the last selected place is greater than anything after it.
    double* pivot = nullptr;
    append_percentiles(out, rows.type, request, end - begin, [&](std::int64_t rank) {
      check_interrupt();
      double* nth = begin + rank;
      if (nth >= first_nan || nth == pivot) return *nth;
      if (pivot != nullptr && nth == pivot + 1) {
        std::iter_swap(nth, std::min_element(nth, first_nan));
      } else {
        std::nth_element(pivot != nullptr && nth > pivot ? pivot + 1 : begin, nth,
                         pivot != nullptr && nth < pivot ? pivot : first_nan);
      }
      pivot = nth;
      return *nth;
    });
  }
}

/// A Fenwick tree over the ranks of all rows holds the weights of those in the frame.
void select_by_weight(const Collected& rows, const Request& request, const double* numbers, Builder& out) {
  const Index size = rows.inputs.rows;
  Sorter sorter(rows.context, size);
  sorter.refine(flat_vector(numbers, size));
  auto* ranks = rows.arena.allocate<Index>(size);
  checked_loop(0, size, [&](Index rank) { ranks[sorter.order()[rank]] = rank; });
  auto* sums = rows.arena.allocate_zeroed<std::int64_t>(size + std::size_t{1});
  std::int64_t total = 0;
  const auto change = [&](Index row, int sign) {
    const Cell frequency{&rows.inputs.columns.back(), row};
    const std::int64_t weight = rows.inputs.columns.size() == 1 ? 1
                                : frequency.is_null()           ? 0
                                                                : frequency.as<std::int64_t>();
    if (weight < 0) throw Error("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", fmt::format("A frequency is {}.", weight));
    if (__builtin_add_overflow(total, sign * weight, &total)) {
      throw Error("ARITHMETIC_OVERFLOW", "The sum of the frequencies overflows BIGINT.");
    }
    // `i & -i` is the lowest bit of `i`, which leads to the next node of the Fenwick tree.
    for (std::int64_t i = ranks[row] + 1; i <= size; i += i & -i) sums[i] += sign * weight;
  };
  const auto nth = [&](std::int64_t rank) {
    std::int64_t passed = 0;
    for (std::int64_t step = std::bit_floor(static_cast<unsigned>(size)); step > 0; step /= 2) {
      if (passed + step > size || sums[passed + step] > rank) continue;
      passed += step;
      rank -= sums[passed];
    }
    return numbers[sorter.order()[passed]];
  };
  slide(
      rows, [&](Index row) { change(row, 1); }, [&](Index row) { change(row, -1); },
      [&] { append_percentiles(out, rows.type, request, total, nth); });
}

Vector percentiles_of(const Collected& rows, const Request& request, const Type& values, Summaries& summaries) {
  double* numbers = to_doubles(rows.arena, rows.inputs[0], values);
  bool is_plain = rows.inputs.columns.size() == 1;
  for (Index i = 1; i < rows.frames.size; ++i) is_plain = is_plain && rows.frames.starts[i] >= rows.frames.ends[i - 1];
  Builder out(rows.arena, rows.type, rows.frames.size);
  (is_plain ? select_in_place(rows, request, numbers, summaries, out) : select_by_weight(rows, request, numbers, out));
  return out.finish();
}

/// Moves each group's whole blocks of rows into its summary, as they come.
class Summarising final : public Collecting {
 public:
  Summarising(const Request& request, const Node& call, QueryContext& context)
      : Collecting([this](const Collected& rows) { return percentiles_of(rows, request_, type(), summaries_); }, {},
                   call, context),
        request_(request) {}

  void add(Arena& scratch, Inputs inputs, const Index* groups, Index group_count) override {
    Collecting::add(scratch, inputs, groups, group_count);
    if (rows_->size() < next_sweep_) return;
    sweep(group_count);
    next_sweep_ = std::max(first_sweep, 2 * std::int64_t{rows_->size()});
  }

 private:
  static constexpr std::int64_t first_sweep = 1 << 18;

  [[nodiscard]] const Type& type() const { return call_.arguments.front()->type; }

  void sweep(Index group_count) {
    Arena arena(&context_.tracker());
    const Index size = rows_->size();
    const auto group_of = [this](Index row) { return groups_.empty() ? 0 : groups_[row]; };
    auto* counts = arena.allocate_zeroed<Index>(group_count);
    for (Index row = 0; row < size; ++row) ++counts[group_of(row)];
    // Such a group is past the size up to which the result is exact.
    const auto taken = [&](Index group) {
      return static_cast<Index>(2 * std::int64_t{counts[group]} < request_.accuracy
                                    ? 0
                                    : counts[group] - counts[group] % QuantileSummary::block_size);
    };
    const Segments blocks = make_segments(arena, group_count, taken);
    if (blocks.total() == 0) return;

    const double* numbers = to_doubles(arena, rows_->columns().front(), type());
    auto* grouped = arena.allocate<double>(blocks.total());
    Buffer<Index> kept(&context_.tracker());
    std::copy_n(blocks.offsets, group_count, counts);
    for (Index row = 0; row < size; ++row) {
      const Index group = group_of(row);
      if (counts[group] < blocks.offsets[group + 1]) {
        grouped[counts[group]++] = numbers[row];
      } else {
        kept.push_back(row);
      }
    }
    for (Index group = 0; group < group_count; ++group) {
      if (blocks.length(group) > 0)
        summary_of(summaries_, group, request_)
            .add({grouped + blocks.offsets[group], grouped + blocks.offsets[group + 1]});
    }
    keep_rows(kept);
  }

  Request request_;
  Summaries summaries_;
  std::int64_t next_sweep_ = first_sweep;
};

std::shared_ptr<Aggregate> percentile_aggregate(const Request& request, const Type& values,
                                                bool has_frequencies = false) {
  // A summary as fine as this keeps about every value, and outside the budget.
  constexpr std::int64_t finest_summary = 1'000'000;
  if (request.accuracy > 0 && request.accuracy < finest_summary)
    return aggregate_of([request](const Node& call, QueryContext& context) {
      return std::make_unique<Summarising>(request, call, context);
    });
  const Reduce reduce = [request, values](const Collected& rows) {
    Summaries summaries;
    return percentiles_of(rows, request, values, summaries);
  };
  return has_frequencies || request.accuracy > 0 ? collecting(reduce) : counting(reduce);
}

/// Takes the share, or the array of shares, out of the call.
Request take_shares(Binding& binding, std::size_t argument, bool interpolates) {
  Request request{.gives_array = binding.type(argument).is(Kind::array), .interpolates = interpolates};
  binding.expect(argument, request.gives_array ? Type::array(Kind::float64) : Kind::float64);
  const Cell given = binding.expect_constant(argument);
  for (Index i = 0; i < (request.gives_array && !given.is_null() ? given.length() : 1); ++i) {
    const Cell share = request.gives_array && !given.is_null() ? given.element(i) : given;
    if (share.is_null()) binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_NULL", "A percentage is NULL.");
    if (!(share.as<double>() >= 0 && share.as<double>() <= 1)) {
      binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A percentage lies between 0 and 1.");
    }
    request.shares.push_back(share.as<double>());
  }
  binding.consume(argument);
  return request;
}

Type exact_type(const Request& request, const Type& values) {
  const Type one = values.is_ansi_interval() ? values.kind() : Kind::float64;
  return request.gives_array ? Type::array(one) : one;
}

void expect_number_or_interval(Binding& binding) {
  if (!binding.type(0).is_ansi_interval()) binding.expect_numeric(0);
}

NodePtr bind_percentile(Binding& binding) {
  expect_number_or_interval(binding);
  if (!binding.type(2).is_integral() && !binding.type(2).is(Kind::null)) binding.refuse_type(2, "an integer");
  binding.cast_argument(2, Kind::int64);
  if (binding.constant<std::int64_t>(2) == 1) binding.consume(2);
  const Request request = take_shares(binding, 1, true);
  return make_aggregate(binding, exact_type(request, binding.type(0)),
                        percentile_aggregate(request, binding.type(0), binding.count() > 1));
}

NodePtr bind_median(Binding& binding) {
  expect_number_or_interval(binding);
  const Request request{.shares = {0.5}};
  const auto aggregate = percentile_aggregate(request, binding.type(0));
  aggregate->needs_whole_partition = true;
  return make_aggregate(binding, exact_type(request, binding.type(0)), aggregate);
}

Function::Bind bind_ordered_percentile(bool interpolates) {
  return [interpolates](Binding& binding) {
    const auto unordered = std::make_shared<Aggregate>();
    unordered->within_group = [request = take_shares(binding, 0, interpolates), settings = binding.settings()](
                                  const Bound& call, std::span<const Ordering> keys, bool distinct) -> Bound {
      refuse_distinct(*call.node, distinct);
      expect_one_key(*call.node, keys);
      NodePtr key = keys.front().key.node;
      if (key->type.is(Kind::string) || key->type.is(Kind::null)) {
        key = make_cast(key, Kind::float64, CastStyle::by_mode, settings, call.node->span);
      }
      if (!key->type.is_numeric() && !key->type.is_ansi_interval()) {
        throw Error("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                    fmt::format("`{}` orders numbers or intervals, not {}.", call.node->name, key->type.to_sql()));
      }
      Request ordered = request;
      ordered.descending = keys.front().direction.descending;
      const std::string_view direction = ordered.descending ? " DESC" : "";
      const auto aggregate = percentile_aggregate(ordered, key->type);
      aggregate->needs_whole_partition = true;
      return {remake(*call.node, {key}, exact_type(ordered, key->type), aggregate, direction),
              fmt::format("{} WITHIN GROUP (ORDER BY {}{})", call.display, keys.front().key.display, direction)};
    };
    return make_aggregate(binding, {}, unordered);
  };
}

NodePtr bind_approximate_percentile(Binding& binding) {
  if (!binding.type(0).is_datetime()) expect_number_or_interval(binding);
  if (!binding.type(2).is_integral()) binding.refuse_type(2, "an integer");
  binding.cast_argument(2, Kind::int64);
  const Cell accuracy = binding.expect_constant(2);
  if (accuracy.is_null() || accuracy.as<std::int64_t>() < 1 ||
      !std::in_range<std::int32_t>(accuracy.as<std::int64_t>())) {
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The accuracy is a positive INT.");
  }
  const auto inverse_error = accuracy.as<std::int64_t>();
  binding.consume(2);
  Request request = take_shares(binding, 1, false);
  request.accuracy = inverse_error;
  const Type& type = binding.type(0);
  return make_aggregate(binding, request.gives_array ? Type::array(type) : type, percentile_aggregate(request, type));
}

}  // namespace

void define_percentiles(FunctionRegistry& registry) {
  registry.define("percentile", "The value below which a share of the values lie, interpolated; or an array of such.")
      .parameters("expr, percentage, frequency = 1")
      .example("SELECT percentile(id, array(0.1, 0.5)) FROM range(6)", "[0.5, 2.5]")
      .bind(bind_percentile);
  registry.define("median", "The middle value, or the mean of the two in the middle.")
      .parameters("expr")
      .example("SELECT median(id * id) FROM range(4)", "2.5")
      .bind(bind_median);
  registry.define("percentile_cont", "The interpolated percentile of the key of WITHIN GROUP.")
      .parameters("percentage")
      .example("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM range(6)", "2.5")
      .bind(bind_ordered_percentile(true));
  registry.define("percentile_disc", "The first key of WITHIN GROUP that has at least that share of the rows up to it.")
      .parameters("percentage")
      .example("SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM range(6)", "2.0")
      .bind(bind_ordered_percentile(false));
  registry.define("approx_percentile", "A value with that share of the values up to it, give or take 1 / `accuracy`.")
      .alias("percentile_approx")
      .parameters("expr, percentage, accuracy = 10000")
      .example("SELECT approx_percentile(id, 0.9) FROM range(100)", "89")
      .bind(bind_approximate_percentile);
}

}  // namespace iskra::inline functions
