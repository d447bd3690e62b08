#include "bind/fold.h"

#include <algorithm>

#include "column/copy.h"
#include "eval/program.h"

namespace iskra {

NodePtr propagate_null(NodePtr node) {
  const Traits& traits = node->traits;
  if (node->role != Node::Role::call || traits.lazy || traits.evaluates_all || node->relational) return node;
  for (std::size_t i = 0; i < node->arguments.size(); ++i) {
    if (node->arguments[i]->is_null() && !traits.takes_null(i)) return make_null(node->type);
  }
  return node;
}

NodePtr fold_constants(NodePtr node, Run& run) {
  constexpr std::size_t largest = std::size_t{16} << 20;
  const auto is_settled = [](const NodePtr& argument) { return argument->role != Node::Role::call; };
  if (node->role != Node::Role::call || !node->is_foldable() || node->volatility != Volatility::pure ||
      !std::ranges::all_of(node->arguments, is_settled)) {
    return node;
  }
  Budget budget(std::min(largest, run.budget().limit()));
  Arena arena(&budget);
  try {
    const Program program(node);
    Frame frame{run, arena, 1, nullptr};
    const Vector value = program.run(frame);
    if (frame.failures != nullptr || expanded_size(value, budget.limit()) > budget.limit()) return node;
    return make_constant(node->type, {&value, 0});
  } catch (const Error& error) {
    if (error.condition() != "LIMIT_EXCEEDED.MEMORY") throw;
    return node;
  }
}

}  // namespace iskra
