// The evaluator's entrance.
#pragma once

#include <iskra/error.h>

#include <span>

#include "expr/call.h"

namespace iskra::inline expr {

/// Expressions over the columns of a row, ready to run: whatever can be is hoisted out of their lambdas, and what
/// they have in common is computed once.
class Program {
 public:
  /// Without `rewrites`, only variables cross a lambda, and nothing is shared. Tests compare the two.
  explicit Program(const NodePtr& expression, bool rewrites = true) : Program({expression}, rewrites, 0) {}
  /// The expressions may read so many members of a set.
  Program(std::vector<NodePtr> expressions, bool rewrites, Index members);

  /// Computes an expression for the active rows of a frame whose variables are the columns. Failures are left in the
  /// frame. The result lies in the frame's arena, the columns or this program, and may be constant.
  /// A frame serves one program.
  Vector run(EvalContext& eval, Mask active = nullptr, std::size_t expression = 0) const {
    const InterruptScope interrupts(eval.context);
    start(eval);
    return evaluate(*roots_[expression], eval, active);
  }

  /// Computes every row and expands the result. Throws the first failing row's error.
  Vector run(QueryContext& context, Arena& arena, std::span<const Vector> columns, Index rows) const;

  /// Makes room for the shared values, for a caller that evaluates the roots itself.
  void start(EvalContext& eval) const {
    if (shared_count_ > 0 && eval.shared == nullptr)
      eval.shared = eval.arena.allocate_zeroed<SharedValue>(shared_count_);
  }

  [[nodiscard]] std::span<const NodePtr> roots() const { return roots_; }
  [[nodiscard]] const Type& type() const { return roots_.front()->type; }

 private:
  std::vector<NodePtr> roots_;
  Index shared_count_;
};

/// The first row that failed, or the frame's size.
Index first_failed_row(const EvalContext& eval);
/// All such rows, in order.
std::span<const Index> failed_rows(const EvalContext& eval);

/// The values, which are not constant, with NULL in those rows.
Vector without_failed_rows(const EvalContext& eval, const Vector& values);

Error to_error(const Failure& failure);

/// The value of a foldable expression, as a constant. Throws its error.
NodePtr compute_constant(const NodePtr& expression, QueryContext& context);

}  // namespace iskra::inline expr
