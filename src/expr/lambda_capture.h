#pragma once

#include <span>

#include "expr/call.h"
#include "vector/segments.h"

namespace iskra::inline expr {

/// Ties the rows of a lambda's frame to the rows of the frame around it, and brings hoisted values across.
class LambdaCapture {
 public:
  /// The inner rows are the outer ones.
  explicit LambdaCapture(const EvalContext& outer) : outer_(outer) {}
  /// The inner rows are the elements of the outer ones.
  LambdaCapture(const EvalContext& outer, Segments segments) : outer_(outer), segments_(segments) {}
  /// For a lambda that runs in steps, each over other rows. A hoisted value is computed for all of `live` when it is
  /// first wanted, and kept in the outer arena.
  LambdaCapture(const EvalContext& outer, Mask live, const Node& lambda);

  /// Sets the outer row of each inner row, for the next step.
  void step(std::span<const Index> owners) {
    owners_ = owners;
    ++steps_;
  }

  /// In how many steps so far one computation of a node of the inner frame could have served. At least 1.
  [[nodiscard]] std::int64_t steps_sharing(const Node& node) const;

  /// The value of a hoisted node for the inner rows. Its failures go to those of them that are active.
  Vector import(const Node& hoisted, EvalContext& inner, Mask active);

 private:
  struct Computed {
    Vector value;
    const Failure** failures;
    bool is_known;
  };

  [[nodiscard]] Computed compute(const Node& node, Mask rows) const;
  [[nodiscard]] Mask outer_rows(Mask active) const;

  const EvalContext& outer_;
  Segments segments_ = {};
  std::span<const Index> owners_;
  Mask live_ = nullptr;
  Computed* kept_ = nullptr;
  std::int64_t steps_ = 0;
};

}  // namespace iskra::inline expr
