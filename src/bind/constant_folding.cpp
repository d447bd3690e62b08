#include "bind/constant_folding.h"

#include <algorithm>

#include "expr/program.h"
#include "vector/copy.h"

namespace iskra::inline bind {

NodePtr propagate_null(NodePtr node) {
  if (!node->is<FunctionCall>() || node->relational) return node;
  const Traits& traits = node->as<FunctionCall>()->traits;
  if (traits.lazy || traits.evaluates_all) return node;
  for (std::size_t i = 0; i < node->arguments.size(); ++i) {
    if (node->arguments[i]->is_null() && !traits.takes_null(i)) return make_null(node->type);
  }
  return node;
}

NodePtr fold_constants(NodePtr node, QueryContext& context) {
  constexpr std::size_t largest = std::size_t{16} << 20;
  const auto is_settled = [](const NodePtr& argument) { return !argument->is<FunctionCall>(); };
  if (!node->is<FunctionCall>() || !node->is_foldable() || node->volatility != Volatility::pure ||
      !std::ranges::all_of(node->arguments, is_settled)) {
    return node;
  }
  MemoryTracker tracker(std::min(largest, context.tracker().limit()));
  Arena arena(&tracker);
  try {
    const Program program(node);
    EvalContext eval{context, arena, 1, nullptr};
    const Vector value = program.run(eval);
    if (eval.failures != nullptr || expanded_size(value, tracker.limit()) > tracker.limit()) return node;
    return make_constant(node->type, {&value, 0});
  } catch (const Error& error) {
    if (!is_out_of_memory(error)) throw;
    return node;
  }
}

}  // namespace iskra::inline bind
