// Counts, sums, averages, and the aggregates of bits.
#include <algorithm>
#include <span>
#include "expr/function.h"
#include "functions/aggregate/accumulate.h"
#include "functions/aggregate/batch_sums.h"
#include "types/decimal.h"
#include "vector/digits.h"

namespace iskra::inline functions {
namespace {

struct Count {
  using State = std::int64_t;
  static constexpr bool is_exact = true;

  static void add(State& count) { ++count; }
  static void add(State& count, bool holds) { count += holds ? 1 : 0; }
  static bool add_batch(std::span<State> counts, const Index* groups, Mask present, Index rows) {
    if (groups == nullptr) counts[0] += count(present, rows);
    return groups == nullptr;
  }
  static void merge(State& count, State later) { count += later; }
  static void finish(State count, Builder& out) { out.append(count); }
};

enum class OnOverflow : std::uint8_t { fail, wrap, give_null };

/// The sum or the average of values that add up in a `Total`. Spark gives up at the first partial sum that overflows.
template <class Total>
struct Sum {
  struct State {
    Total total{};
    std::int64_t count = 0;  // negative after an overflow
  };
  static constexpr bool is_exact = !std::is_floating_point_v<Total>;
  static constexpr std::int64_t overflowed = std::int64_t{1} << 63;

  template <class Value>
  void add(State& state, Value value) const {
    if constexpr (std::is_same_v<Total, Int128> && sizeof(Value) < sizeof(Total)) {
      // A short DECIMAL's sum has ten more digits, which only 10^10 rows can fill, so `finish` checks it just once.
      state.total += value;
    } else {
      add_to_total(state, static_cast<Total>(value));
    }
    ++state.count;
  }

  template <class Value>
    requires(!std::is_floating_point_v<Value> && sizeof(Total) >= sizeof(std::int64_t))
  bool add_batch(std::span<State> states, const Index* groups, Mask present, Index rows, const Value* values) const {
    constexpr Index worth_it = 256;
    // Far from the end of its range, a total passes no partial sum that overflows or, in a DOUBLE, is rounded.
    static constexpr std::int64_t bound = std::int64_t{1} << (is_exact ? 62 : 52);
    const auto is_safe = [this](const State& state) {
      if constexpr (std::is_same_v<Total, Int128>) return fits_precision(state.total, sum_precision - 1);
      return bound > state.total && state.total > -bound;
    };
    if (rows < worth_it || states.size() > BatchSums::most_groups || !std::ranges::all_of(states, is_safe))
      return false;
    BatchSums sums(bound);
    if (!sums.add(groups, present, std::span(values, rows))) return false;
    for (std::size_t group = 0; group < states.size(); ++group) {
      states[group].total += static_cast<Total>(sums.sum(group));
      states[group].count += sums.count(group);
    }
    return true;
  }

  void merge(State& state, const State& later) const {
    add_to_total(state, later.total);
    state.count = (state.count + (later.count & ~overflowed)) | (later.count & overflowed);
  }

  void add_to_total(State& state, Total value) const {
    if constexpr (std::is_floating_point_v<Total>) {
      state.total += value;
    } else if constexpr (std::is_same_v<Total, Int128>) {
      // Where a sum of two numbers of 38 digits wraps, it lands outside 38 digits.
      state.total = static_cast<Int128>(static_cast<UInt128>(state.total) + value);
      if (!fits_precision(state.total, sum_precision)) [[unlikely]]
        state.count |= overflowed;
    } else if (__builtin_add_overflow(state.total, value, &state.total)) [[unlikely]] {
      state.count |= overflowed;
    }
  }

  void finish(const State& state, Builder& out) const {
    if (state.count == 0) return out.append_null();
    if (state.count < 0 && on_overflow != OnOverflow::wrap) return refuse(condition, out);
    if constexpr (std::is_same_v<Total, Int128>) {
      if (!fits_precision(state.total, sum_precision)) return refuse(condition, out);
    }
    if (!averages) return out.append(state.total);
    if constexpr (std::is_floating_point_v<Total>) {
      out.append(state.total / static_cast<double>(state.count));
    } else if constexpr (std::is_same_v<Total, Int128>) {
      const auto mean = divide({state.total, scale}, {state.count, 0}, Type::decimal(mean_precision, mean_scale));
      mean ? out.append(*mean) : refuse("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", out);
    } else {
      out.append(static_cast<Total>(divide_rounded(state.total, state.count)));
    }
  }

  void refuse(std::string_view reason, Builder& out) const {
    if (on_overflow != OnOverflow::fail) return out.append_null();
    throw Error(reason, averages ? "The average overflows its type. `try_avg` gives NULL instead."
                                 : "The sum overflows its type. `try_sum` gives NULL instead.");
  }

  bool averages = false;
  OnOverflow on_overflow = OnOverflow::fail;
  std::string_view condition = "ARITHMETIC_OVERFLOW";
  int sum_precision = 0;
  int scale = 0;
  int mean_precision = 0;
  int mean_scale = 0;
};

NodePtr bind_decimal_sum(Binding& binding, bool averages, OnOverflow on_overflow) {
  const Type& type = binding.type(0);
  const auto bounded = [](int digits) { return std::min(digits, max_decimal_precision); };
  const Sum<Int128> rule{.averages = averages,
                         .on_overflow = on_overflow,
                         .sum_precision = bounded(type.precision() + 10),
                         .scale = type.scale(),
                         .mean_precision = bounded(type.precision() + 4),
                         .mean_scale = bounded(type.scale() + 4)};
  const Type result =
      averages ? Type::decimal(rule.mean_precision, rule.mean_scale) : Type::decimal(rule.sum_precision, rule.scale);
  return with_digits_type(type, [&]<class Digits>(Digits) {
    return accumulate<Digits>(binding, result, rule, type.precision() + 10 > max_decimal_precision);
  });
}

NodePtr bind_sum_or_average(Binding& binding, bool averages) {
  const bool attempts = binding.traits.lenient;
  const bool is_legacy = binding.settings().is_legacy();
  const OnOverflow strict = attempts ? OnOverflow::give_null : OnOverflow::fail;
  const Type type = binding.type(0);
  if (type.is(Kind::decimal)) return bind_decimal_sum(binding, averages, is_legacy ? OnOverflow::give_null : strict);
  if (type.is_ansi_interval()) {
    constexpr std::string_view condition = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION";
    const Type result = averages ? Type(type.kind()) : type;
    return type.is(Kind::year_month)
               ? accumulate<std::int32_t>(binding, result, Sum<std::int32_t>{averages, strict, condition}, true)
               : accumulate<std::int64_t>(binding, result, Sum<std::int64_t>{averages, strict, condition}, true);
  }
  if (!type.is_integral()) {
    // Spark takes a TIMESTAMP for its seconds.
    if (!type.is(Kind::timestamp)) binding.expect_numeric(0);
    binding.cast_argument(0, Kind::float64);
    return accumulate<double>(binding, Kind::float64, Sum<double>{averages});
  }
  binding.cast_argument(0, Kind::int64);
  if (averages) return accumulate<std::int64_t>(binding, Kind::float64, Sum<double>{averages});
  return accumulate<std::int64_t>(binding, Kind::int64,
                                  Sum<std::int64_t>{averages, is_legacy && !attempts ? OnOverflow::wrap : strict},
                                  type.is(Kind::int64));
}

NodePtr bind_sum(Binding& binding) { return bind_sum_or_average(binding, false); }
NodePtr bind_average(Binding& binding) { return bind_sum_or_average(binding, true); }

NodePtr bind_count(Binding& binding) {
  binding.expect_count(1, Binding::many);
  return accumulate<>(binding, Kind::int64, Count());
}

template <std::size_t averaged>
NodePtr bind_pair_average(Binding& binding) {
  binding.expect_numeric(0);
  binding.expect_numeric(1);
  std::swap(binding.arguments[0], binding.arguments[averaged]);
  return bind_average(binding);
}

/// Combines integers, or booleans, bit by bit.
struct Bits {
  enum class Operator : std::uint8_t { all, any, odd };
  struct State {
    std::int64_t all = ~std::int64_t{0};
    std::int64_t any = 0;
    std::int64_t odd = 0;
  };
  static constexpr bool is_exact = true;

  static void add(State& state, std::int64_t value) { merge(state, {value, value, value}); }
  static void merge(State& state, const State& later) {
    state = {state.all & later.all, state.any | later.any, state.odd ^ later.odd};
  }
  void finish(const State& state, Builder& out) const {
    if (state.all != 0 && state.any == 0) return out.append_null();
    const std::int64_t bits = op == Operator::all ? state.all : op == Operator::any ? state.any : state.odd;
    with_flat_type(storage, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) out.append(static_cast<T>(bits));
    });
  }

  Operator op;
  Storage storage;
};

Function::Bind bind_bits(Bits::Operator op) {
  return [op](Binding& binding) {
    if (binding.type(0).is(Kind::null)) binding.cast_argument(0, Kind::int32);
    const Type type = binding.type(0);
    if (!type.is_integral()) binding.refuse_type(0, "an integer");
    binding.cast_argument(0, Kind::int64);
    return accumulate<std::int64_t>(binding, type, Bits{op, storage_of(type)});
  };
}

Function::Bind bind_booleans(Bits::Operator op) {
  return [op](Binding& binding) {
    binding.expect(0, Kind::boolean);
    return accumulate<bool>(binding, Kind::boolean, Bits{op, Storage::int8});
  };
}

void define_counts(FunctionRegistry& registry) {
  registry.define("count", "The number of rows in which no argument is NULL; `count(*)` counts all rows.")
      .parameters("expr...")
      .example("SELECT count(x) FROM VALUES (7), (NULL), (7) AS t(x)", "2")
      .bind(bind_count);
  registry.define("count_if", "The number of rows in which the condition is true.")
      .parameters("condition")
      .example("SELECT count_if(id > 2) FROM range(5)", "2")
      .bind([](Binding& binding) {
        binding.expect(0, Kind::boolean);
        return accumulate<bool>(binding, Kind::int64, Count());
      });
  registry.define("regr_count", "The number of rows in which neither number is NULL.")
      .parameters("y, x")
      .example("SELECT regr_count(y, x) FROM VALUES (1, 4), (NULL, 5) AS t(y, x)", "1")
      .bind([](Binding& binding) {
        binding.expect_numeric(0);
        binding.expect_numeric(1);
        return bind_count(binding);
      });
}

void define_totals(FunctionRegistry& registry) {
  registry.define("sum", "The sum of the numbers or intervals that are not NULL.")
      .parameters("expr")
      .example("SELECT sum(id) FROM range(5)", "10")
      .bind(bind_sum);
  registry.define("try_sum", "The sum, or NULL where it overflows.")
      .parameters("expr")
      .example("SELECT try_sum(9000000000000000000 + id) FROM range(2)", "NULL")
      .lenient()
      .bind(bind_sum);
  registry.define("avg", "The mean of the numbers or intervals that are not NULL.")
      .alias("mean")
      .parameters("expr")
      .example("SELECT avg(id) FROM range(4)", "1.5")
      .bind(bind_average);
  registry.define("try_avg", "The mean, or NULL where the sum overflows.")
      .parameters("expr")
      .example("SELECT try_avg(id) FROM range(4)", "1.5")
      .lenient()
      .bind(bind_average);
  registry.define("regr_avgx", "The mean of x over the rows in which neither number is NULL.")
      .parameters("y, x")
      .example("SELECT regr_avgx(y, x) FROM VALUES (1, 4), (NULL, 5), (3, 8) AS t(y, x)", "6.0")
      .bind(bind_pair_average<1>);
  registry.define("regr_avgy", "The mean of y over the rows in which neither number is NULL.")
      .parameters("y, x")
      .example("SELECT regr_avgy(y, x) FROM VALUES (1, 4), (9, NULL), (3, 8) AS t(y, x)", "2.0")
      .bind(bind_pair_average<0>);
}

void define_bits(FunctionRegistry& registry) {
  using enum Bits::Operator;
  registry.define("bit_and", "The bits that are set in all the integers.")
      .parameters("expr")
      .example("SELECT bit_and(x) FROM VALUES (12), (6) AS t(x)", "4")
      .bind(bind_bits(all));
  registry.define("bit_or", "The bits that are set in any of the integers.")
      .parameters("expr")
      .example("SELECT bit_or(x) FROM VALUES (12), (6) AS t(x)", "14")
      .bind(bind_bits(any));
  registry.define("bit_xor", "The bits that are set in an odd number of the integers.")
      .parameters("expr")
      .example("SELECT bit_xor(x) FROM VALUES (12), (6) AS t(x)", "10")
      .bind(bind_bits(odd));
  registry.define("bool_and", "Whether all the values that are not NULL are true.")
      .alias("every")
      .parameters("expr")
      .example("SELECT bool_and(id > 0) FROM range(3)", "false")
      .bind(bind_booleans(all));
  registry.define("bool_or", "Whether any value is true.")
      .alias("any")
      .alias("some")
      .parameters("expr")
      .example("SELECT bool_or(id > 0) FROM range(3)", "true")
      .bind(bind_booleans(any));
}

}  // namespace

void define_sums(FunctionRegistry& registry) {
  define_counts(registry);
  define_totals(registry);
  define_bits(registry);
}

}  // namespace iskra::inline functions
