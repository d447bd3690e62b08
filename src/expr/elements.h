#pragma once

#include <span>

#include "expr/lambda_capture.h"
#include "vector/segments.h"

namespace iskra::inline expr {

/// The frame of all the elements in a call's batch, over which a lambda or a cast runs once.
class Elements {
 public:
  /// `segments` usually comes from `flatten(arena, list, call.live())`. The variables have a row for each element,
  /// and must outlive this object.
  Elements(Call& call, Segments segments, std::span<const Vector> variables)
      : call_(call),
        segments_(segments),
        capture_(call.eval_context(), segments),
        eval_{call.context(), call.arena(), segments.total(), variables.data(), &capture_} {}
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;
  ~Elements() = default;

  /// Computes a lambda, or a tree whose columns are the variables, for every element. The result is not constant.
  Vector evaluate(const Node& node);

  /// Fails each row with the first failure among its elements. None counts after the first element in `stops`.
  void lift_failures(Mask stops = nullptr);

  EvalContext& eval_context() { return eval_; }

 private:
  /// For long rows, where a lambda that reads arrays itself would take memory for the square of their length, and
  /// any other would run too long between two checks of the limits.
  Vector evaluate_in_pieces(const Node& lambda);

  Call& call_;
  Segments segments_;
  LambdaCapture capture_;
  EvalContext eval_;
  const Node* node_ = nullptr;
};

/// A copy of a failure in `arena` that also says for which values of a lambda's variables it arose.
const Failure* with_variables(Arena& arena, const Failure& failure, const Node& lambda, const EvalContext& eval,
                              Index row, std::optional<Index> position);

}  // namespace iskra::inline expr
