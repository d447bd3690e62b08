// Many small sorts and merges advance together, so that each round of their comparisons is one batch.
#include <algorithm>
#include <array>

#include "expr/elements.h"
#include "functions/lambda/comparator.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// Java sorts fewer elements than this without merging. Doing as it does gives its result for any comparator.
constexpr Index short_run = 32;

using Pair = std::array<Index, 2>;

/// Finds the first ascending or descending run, then inserts each further element by binary search.
class Insertion {
 public:
  Insertion(Index* begin, Index* end, Index row) : row(row), begin_(begin), end_(end), next_(begin + 1) {}

  [[nodiscard]] Pair question() const { return {*next_, in_run_ ? next_[-1] : low_[(high_ - low_) / 2]}; }

  /// Takes whether the first of the pair goes before the second, and gives whether there is another question.
  bool answer(bool before) {
    if (in_run_) {
      if (next_ == begin_ + 1) descends_ = before;
      if (before == descends_ && ++next_ != end_) return true;
      if (descends_) std::reverse(begin_, next_);
      in_run_ = false;
    } else {
      Index* middle = low_ + (high_ - low_) / 2;
      high_ = before ? middle : high_;
      low_ = before ? low_ : middle + 1;
      if (low_ < high_) return true;
      const Index inserted = *next_;
      std::copy_backward(low_, next_, next_ + 1);
      *low_ = inserted;
      ++next_;
    }
    low_ = begin_;
    high_ = next_;
    return next_ != end_;
  }

  Index row;

 private:
  bool in_run_ = true;
  bool descends_ = false;
  Index* begin_;
  Index* end_;
  Index* next_;
  Index* low_ = nullptr;
  Index* high_ = nullptr;
};

/// Merges two neighbouring runs in place, from a copy of the left one.
struct Merge {
  [[nodiscard]] Pair question() const { return {*right, *left}; }

  bool answer(bool before) {
    *out++ = before ? *right++ : *left++;
    if (right == right_end) std::copy(left, left_end, out);
    return left != left_end && right != right_end;
  }

  const Index* left;
  const Index* left_end;
  const Index* right;
  const Index* right_end;
  Index* out;
  Index row;
};

class Referee {
 public:
  Referee(Call& call, const Vector& elements, const Node& comparator)
      : call_(call),
        elements_(elements),
        comparator_(comparator),
        capture_(call.eval_context(), call.live(), comparator),
        scratch_(call.arena()) {}

  template <class Task>
  void finish(std::span<Task> tasks) {
    // Rounds of this many comparisons stay in the cache.
    constexpr std::size_t at_once = 2048;
    for (; !tasks.empty(); tasks = tasks.subspan(std::min(at_once, tasks.size()))) {
      for (std::span<Task> going = tasks.first(std::min(at_once, tasks.size())); !going.empty();)
        going = play_round(going);
    }
  }

 private:
  template <class Task>
  std::span<Task> play_round(std::span<Task> tasks) {
    check_interrupt();
    Arena& arena = *scratch_;
    arena.reset();
    const std::size_t size = tasks.size();
    auto* sides = arena.allocate<Index>(3 * size);
    for (std::size_t i = 0; i < size; ++i) {
      const Pair pair = tasks[i].question();
      sides[i] = pair[0];
      sides[size + i] = pair[1];
      sides[2 * size + i] = tasks[i].row;
    }
    const Vector variables[] = {gather(arena, elements_, {sides, size}),
                                gather(arena, elements_, {sides + size, size})};
    EvalContext eval{call_.context(), arena, static_cast<Index>(size), variables, &capture_};
    capture_.step({sides + 2 * size, size});
    const Vector results = expand(arena, evaluate(comparator_, eval, nullptr));
    std::size_t going = 0;
    for (Index i = 0; i < eval.size; ++i) {
      if (results.is_null(i) || (eval.failures != nullptr && eval.failures[i] != nullptr)) [[unlikely]] {
        fail(tasks[i].row, eval, i);
      } else if (tasks[i].answer(results.values<std::int32_t>()[i] < 0)) {
        if (going != static_cast<std::size_t>(i)) tasks[going] = tasks[i];
        ++going;
      }
    }
    return tasks.first(going);
  }

  void fail(Index row, const EvalContext& eval, Index comparison) {
    const Failure null_result{"COMPARATOR_RETURNS_NULL",
                              "The comparator gave NULL; it must give a negative number, 0 or a positive one.",
                              &call_.node()};
    const Failure* failure = eval.failures != nullptr ? eval.failures[comparison] : nullptr;
    call_.eval_context().record(row, with_variables(call_.arena(), failure != nullptr ? *failure : null_result,
                                                    comparator_, eval, comparison, {}));
    call_.row = row;
    call_.give_null();
  }

  Call& call_;
  const Vector& elements_;
  const Node& comparator_;
  LambdaCapture capture_;
  Scratch scratch_;
};

}  // namespace

std::span<const Index> order_by_calls(Call& call, const Flattened& lists, const Node& comparator) {
  Arena& arena = call.arena();
  const Segments segments = lists.segments;
  const std::span<Index> order = rows_in(arena, nullptr, segments.total());
  Referee referee(call, lists.elements, comparator);

  auto* insertions = arena.allocate<Insertion>(segments.rows + segments.total() / short_run);
  std::size_t count = 0;
  for (Index row = 0; row < segments.rows; ++row) {
    const Index end = segments.offsets[row + 1];
    for (Index first = segments.offsets[row]; end - first > 1; first += short_run) {
      new (insertions + count++) Insertion(order.data() + first, order.data() + std::min(first + short_run, end), row);
    }
  }
  referee.finish(std::span(insertions, count));

  auto* merges = arena.allocate<Merge>(segments.total() / short_run);
  auto* copy = arena.allocate<Index>(segments.total());
  for (std::int64_t width = short_run; count > 0; width *= 2) {
    count = 0;
    for (Index row = 0; row < segments.rows; ++row) {
      const std::int64_t end = segments.offsets[row + 1];
      for (std::int64_t first = segments.offsets[row]; end - first > width; first += 2 * width) {
        Index* context = order.data() + first;
        merges[count++] = {copy + first,    std::copy_n(context, width, copy + first),
                           context + width, context + std::min(2 * width, end - first),
                           context,         row};
      }
    }
    referee.finish(std::span(merges, count));
  }
  return order;
}

}  // namespace iskra::inline functions
