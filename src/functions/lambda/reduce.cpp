// `aggregate`. Whatever does not read the accumulator runs once over all elements. The rest runs in steps: step k
// takes element k of every row that has one. The rows are sorted by length, so those are always the first rows.
#include <algorithm>
#include <array>

#include "expr/let.h"
#include "expr/program.h"
#include "functions/lambda/lambda.h"
#include "vector/copy.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// The memory of the steps. It is recycled by copying the accumulators out, so it does not grow with their number.
class StepMemory {
 public:
  explicit StepMemory(Arena& lender) : first_(lender), second_(lender) {}

  Arena& arena() { return *current_; }

  void collect(Vector& accumulators) {
    if (current_->used() < threshold_) return;
    Arena* next = current_ == &*first_ ? &*second_ : &*first_;
    accumulators = deep_copy(*next, accumulators);
    std::exchange(current_, next)->reset();
    threshold_ = std::max(least_threshold, 4 * current_->used());
  }

 private:
  static constexpr std::size_t least_threshold = std::size_t{64} << 10;

  Scratch first_;
  Scratch second_;
  Arena* current_ = &*first_;
  std::size_t threshold_ = least_threshold;
};

/// What the steps of one call share.
struct Steps {
  Call& call;
  const Flattened& lists;
  Elements& elements;
  LambdaCapture& capture;
  StepMemory& memory;
};

/// The final accumulators of the rows in `order`, which has the longest first.
Vector run_steps(const Steps& steps, const Vector& start, std::span<const Index> order) {
  Call& call = steps.call;
  Arena& arena = call.arena();
  const Flattened& lists = steps.lists;
  StepMemory& memory = steps.memory;
  const Node& over_elements = call.argument(2);
  const Node& step = *over_elements.first;
  const auto rows = static_cast<Index>(order.size());
  Index* slots =
      tabulate(arena.allocate<Index>(rows), rows,
               [order = order.data(), offsets = lists.segments.offsets](Index i) { return offsets[order[i]]; });
  // The rows that end at one step make one piece of the result. The shortest end first, and come last.
  const Index most_pieces = std::min(rows, lists.segments.length(order[0]) + 1);
  Vector* const pieces_end = arena.allocate<Vector>(most_pieces) + most_pieces;
  Vector* pieces = pieces_end;
  std::uint8_t* sound = nullptr;  // the rows that have not failed
  Vector accumulators = gather(arena, start, order);
  for (Index position = 0;; ++position) {
    const auto goes_on = [&](Index row) { return lists.segments.length(row) > position; };
    if (const Index size = accumulators.size; !goes_on(order[size - 1])) {
      const auto going = static_cast<Index>(std::ranges::partition_point(order.first(size), goes_on) - order.begin());
      *--pieces = deep_copy(arena, slice(memory.arena(), accumulators, going, size - going));
      if (going == 0) break;
      accumulators = slice(memory.arena(), accumulators, 0, going);
    }
    memory.collect(accumulators);
    check_interrupt();
    EvalContext eval{call.context(), memory.arena(), accumulators.size, &accumulators, &steps.capture};
    steps.capture.step({slots, static_cast<std::size_t>(eval.size)});
    const Vector next = evaluate(*step.first, eval, sound);
    for (const Index i : failed_rows(eval)) {
      const Failure* failure =
          with_variables(arena, *eval.failures[i], over_elements, steps.elements.eval_context(), slots[i], position);
      call.eval_context().record(order[i], with_variables(arena, *failure, step, eval, i, {}));
      if (sound == nullptr) sound = filled_mask(arena, rows, true);
      sound[i] = 0;
    }
    accumulators = expand(eval.arena, next);
    tabulate(slots, eval.size, [slots](Index i) { return slots[i] + 1; });
  }
  return concatenate(arena, {pieces, pieces_end});
}

/// The final accumulator of each row.
Vector reduce_in_steps(Call& call, const Flattened& lists, const Vector& start) {
  Arena& arena = call.arena();
  const Node& step = *call.argument(2).first;
  Elements elements(call, lists.segments, {&lists.elements, 1});
  LambdaCapture capture(elements.eval_context(), nullptr, step);
  StepMemory memory(arena);
  const Steps steps{call, lists, elements, capture, memory};
  prefetch(lists.elements);
  if (step.volatility == Volatility::per_call) {
    // A seeded `rand` must draw all of one row's numbers before the next row's.
    auto* results = arena.allocate<Vector>(call.size());
    for (Index row = 0; row < call.size(); ++row) results[row] = run_steps(steps, start, {&row, 1});
    return concatenate(arena, {results, results + call.size()});
  }
  const std::span<const Index> order = rows_by_length(arena, lists.segments);
  auto* places = arena.allocate<Index>(call.size());
  for (Index i = 0; i < call.size(); ++i) places[order[i]] = i;
  return gather(arena, run_steps(steps, start, order), {places, order.size()});
}

/// Integers that are too small for any partial sum to overflow add up in any order, and so in lanes. False for others.
template <class T>
bool add_small_integers(Segments segments, const T* starts, const T* terms, T* sums) {
  return vectorized(segments.total(), [=] {
    bool are_small = true;
    for (Index row = 0; row < segments.rows; ++row) {
      const auto magnitude = [](T value) { return value ^ value >> (8 * sizeof(T) - 1); };  // less one, if negative
      auto sum = static_cast<std::make_unsigned_t<T>>(starts[row]);
      T bits = magnitude(starts[row]);
      for (const T term : std::span(terms + segments.offsets[row], segments.length(row))) {
        sum += term;
        bits |= magnitude(term);
      }
      sums[row] = static_cast<T>(sum);
      are_small &= (Int128{bits} + 1) * (segments.length(row) + Int128{1}) <= std::numeric_limits<T>::max();
    }
    return are_small;
  });
}

/// Each row's start plus its terms, in order; nothing if an integer overflows.
template <class T>
std::optional<Vector> add_up(Arena& arena, Segments segments, const T* starts, const T* terms) {
  T* sums = arena.allocate<T>(segments.rows);
  if constexpr (std::is_integral_v<T>) {
    constexpr Index long_rows = 48;
    if (segments.total() / long_rows >= segments.rows && add_small_integers(segments, starts, terms, sums))
      return flat_vector(sums, segments.rows);
  }
  bool overflows = false;
  const auto add = [&overflows](T& sum, T term) {
    if constexpr (std::is_integral_v<T>) {
      overflows |= __builtin_add_overflow(sum, term, &sum);
    } else {
      sum += term;
    }
  };
  if (segments.rows == 1) {
    T sum = *starts;
    for (const T term : std::span(terms, segments.total())) add(sum, term);
    return overflows ? std::nullopt : std::optional(flat_vector(new (sums) T(sum), 1));
  }

  // Four rows of much the same length at a time: their additions do not wait for one another.
  constexpr std::size_t together = 4;
  std::span<const Index> rows = rows_by_length(arena, segments);
  for (; !rows.empty(); rows = rows.subspan(std::min(together, rows.size()))) {
    std::array<Index, together> own;
    std::array<T, together> sum;
    std::array<const T*, together> next;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < together; ++i) {
      own[i] = rows[std::min(i, rows.size() - 1)];
      sum[i] = starts[own[i]];
      next[i] = terms + segments.offsets[own[i]];
    }
    const Index shared = segments.length(own.back());
    for (Index position = 0; position < shared; ++position) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < together; ++i) add(sum[i], next[i][position]);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < together; ++i) {
      for (Index position = shared; position < segments.length(own[i]); ++position) add(sum[i], next[i][position]);
      sums[own[i]] = sum[i];
    }
  }
  return overflows ? std::nullopt : std::optional(flat_vector(sums, segments.rows));
}

/// The commonest reduce, `acc + term`, needs no steps. Nothing for another, or where a row would fail.
std::optional<Vector> reduce_as_sum(Call& call, const Flattened& lists, const Vector& start) {
  const Node& body = *call.argument(2).first->first;
  if (body.meaning() != Meaning::addition) return std::nullopt;
  const auto& [left, right, none] = body.as<FunctionCall>()->operands;
  const Node& term = *(left.form == Operand::Form::variable ? right : left).node;
  if ((left.form != Operand::Form::variable && right.form != Operand::Form::variable) || !term.is<Hoisted>())
    return std::nullopt;
  if (!body.type.is(Kind::int32) && !body.type.is(Kind::int64) && !body.type.is(Kind::float64)) return std::nullopt;

  Arena& arena = call.arena();
  Elements elements(call, lists.segments, {&lists.elements, 1});
  const Vector terms = elements.evaluate(*term.first);
  if (elements.eval_context().failures != nullptr) return std::nullopt;
  if (terms.data == lists.elements.data && call.size() > 1) prefetch(terms);
  const auto add_as = [&]<class T>(T) { return add_up(arena, lists.segments, start.values<T>(), terms.values<T>()); };
  std::optional<Vector> sums = body.type.is(Kind::int32)   ? add_as(std::int32_t{})
                               : body.type.is(Kind::int64) ? add_as(std::int64_t{})
                                                           : add_as(double{});
  if (sums) sums->valid = both(arena, start.valid, rows_without_nulls(arena, {lists.segments, terms}), call.size());
  return sums;
}

Vector reduce(Call& call) {
  const Flattened lists = flatten(call.arena(), call[0], call.live());
  const std::optional<Vector> sums = reduce_as_sum(call, lists, call[1]);
  const Vector result = sums ? *sums : reduce_in_steps(call, lists, call[1]);
  return call.count() == 3 ? result : evaluate_with(call, call.argument(3), &result);
}

std::string start_of_type(const Node& start, const Type& type) {
  static constexpr std::pair<Kind, std::string_view> suffixes[] = {
      {Kind::int64, "L"}, {Kind::float32, "F"}, {Kind::float64, "D"}};
  for (const auto& [kind, suffix] : suffixes) {
    if (type.is(kind) && start.is_constant() && !start.is_null() && start.type.is(Kind::int32)) {
      return fmt::format("{}{}", start.constant().as<std::int32_t>(), suffix);
    }
  }
  return fmt::format("CAST(... AS {})", type.to_sql());
}

[[noreturn]] void refuse_accumulator(const Binding& binding) {
  const Type& start = binding.type(1);
  const Type& result = binding.type(2);
  const std::string& name = binding[2]->arguments.front()->as<Lambda>()->parameters.front().name;
  // Decimal arithmetic widens at every step, so no start would do.
  const std::string advice =
      result.contains(Kind::decimal) && start.contains(Kind::decimal)
          ? fmt::format("cast both the start and the lambda's result to one type that holds every total{}",
                        result.is(Kind::decimal) ? fmt::format(", such as DECIMAL(38,{})", result.scale()) : "")
          : fmt::format("start from {}", start_of_type(*binding[1], result));
  binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                 fmt::format("The accumulator{} starts as {}, but the lambda gives {}. They must agree: {}.",
                             name.empty() ? "" : " `" + name + "`", start.to_sql(), result.to_sql(), advice));
}

NodePtr bind_reduce(Binding& binding) {
  const Type element = binding.expect_kind(0, Kind::array).element();
  const Type variables[] = {binding.type(1), element};
  if (binding.bind_lambda(2, variables, 0).is(Kind::null)) binding.cast_argument(2, variables[0]);
  if (!binding.type(2).same_shape(variables[0])) refuse_accumulator(binding);
  if (binding.count() == 4) return binding.make(binding.bind_lambda(3, {variables, 1}), reduce);
  binding.display = fmt::format("{}({}, lambdafunction(namedlambdavariable(), namedlambdavariable()))", binding.name(),
                                binding.displayed_arguments());
  return binding.make(variables[0], reduce);
}

}  // namespace

void define_reduce(FunctionRegistry& registry) {
  registry
      .define("aggregate",
              "Folds an array from the left: `merge` takes the accumulator and an element, and `finish` the last "
              "accumulator.")
      .alias("reduce")
      .parameters("array, start, merge, finish?")
      .example("aggregate(array(1, 2, 3), 0, (acc, x) -> acc * 10 + x)", "123")
      .example("reduce(array(2D, 4D), 0D, (sum, x) -> sum + x, sum -> sum / 2)", "3.0")
      .accepts_null(0b10)
      .bind(bind_reduce);
}

}  // namespace iskra::inline functions
