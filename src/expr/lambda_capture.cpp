#include "expr/lambda_capture.h"

#include <algorithm>

#include "vector/gather.h"

namespace iskra::inline expr {

LambdaCapture::LambdaCapture(const EvalContext& outer, Mask live, const Node& lambda)
    : outer_(outer), live_(live), kept_(outer.arena.allocate_zeroed<Computed>(lambda.as<Lambda>()->hoisted_count)) {}

LambdaCapture::Computed LambdaCapture::compute(const Node& node, Mask rows) const {
  EvalContext eval = outer_;
  eval.failures = nullptr;
  return {evaluate(node, eval, rows), eval.failures, true};
}

Mask LambdaCapture::outer_rows(Mask active) const {
  return segments_.offsets == nullptr ? active : any_element(outer_.arena, segments_, active);
}

std::int64_t LambdaCapture::steps_sharing(const Node& node) const {
  if (!node.is<Hoisted>()) return 1;
  return std::max(steps_, outer_.capture == nullptr ? 1 : outer_.capture->steps_sharing(*node.first));
}

Vector LambdaCapture::import(const Node& hoisted, EvalContext& inner, Mask active) {
  const Node& node = *hoisted.first;
  const Index position = hoisted.as<Hoisted>()->position;
  const bool in_steps = kept_ != nullptr;
  if (in_steps && !kept_[position].is_known) kept_[position] = compute(node, live_);
  const Computed computed = in_steps ? kept_[position] : compute(node, node.cheap ? nullptr : outer_rows(active));

  if (computed.failures != nullptr) {
    const Index* outer_row = in_steps                       ? owners_.data()
                             : segments_.offsets != nullptr ? owners(inner.arena, segments_)
                                                            : rows_in(inner.arena, nullptr, inner.size).data();
    for (Index row = 0; row < inner.size; ++row) {
      const Failure* failure = computed.failures[outer_row[row]];
      if (failure != nullptr && is_set(active, row)) inner.record(row, failure);
    }
  }
  if (computed.value.constant) return slice(inner.arena, computed.value, 0, inner.size);
  if (in_steps) return gather(inner.arena, computed.value, owners_);
  return segments_.offsets != nullptr ? spread(inner.arena, computed.value, segments_) : computed.value;
}

}  // namespace iskra::inline expr
