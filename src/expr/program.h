// The evaluator's entrance.
#pragma once

#include <iskra/error.h>

#include <span>

#include "expr/call.h"

namespace iskra::inline expr {

/// An expression over the columns of a row, ready to run: whatever can be is hoisted out of its lambdas.
class Program {
 public:
  /// Without `hoist`, only variables cross a lambda. Tests compare the two.
  explicit Program(const NodePtr& expression, bool hoist = true);

  /// Computes the active rows of a frame whose variables are the columns. Failures are left in the frame.
  /// The result lies in the frame's arena, the columns or this program, and may be constant.
  Vector run(EvalContext& eval, Mask active = nullptr) const {
    const InterruptScope interrupts(eval.context);
    return evaluate(*root_, eval, active);
  }

  /// Computes every row and expands the result. Throws the first failing row's error.
  Vector run(QueryContext& context, Arena& arena, std::span<const Vector> columns, Index rows) const;

  [[nodiscard]] const NodePtr& root() const { return root_; }
  [[nodiscard]] const Type& type() const { return root_->type; }

 private:
  NodePtr root_;
};

/// The first row that failed, or the frame's size.
Index first_failed_row(const EvalContext& eval);
/// All such rows, in order.
std::span<const Index> failed_rows(const EvalContext& eval);

Error to_error(const Failure& failure);

/// The value of a foldable expression, as a constant. Throws its error.
NodePtr compute_constant(const NodePtr& expression, QueryContext& context);

}  // namespace iskra::inline expr
