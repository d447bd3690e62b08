#include "query/plan.h"

#include <algorithm>

namespace iskra::inline query {
namespace {

bool reads_columns(const Node& node) { return !node.scopes.empty() && node.scopes.front() == row_scope; }

struct Operands {
  std::vector<NodePtr> nodes;

  void add(const std::vector<SortKey>& keys) {
    for (const SortKey& key : keys) nodes.push_back(key.column);
  }
  void add(const std::vector<Compute>& calls) {
    for (const Compute& call : calls) nodes.push_back(call.value);
  }

  void operator()(const Compute& step) { nodes = {step.value}; }
  void operator()(const Filter& step) { nodes = {step.condition}; }
  void operator()(const Generate& step) { nodes = {step.array}; }
  void operator()(const Group& step) {
    nodes = step.keys;
    add(step.calls);
  }
  void operator()(const Window& step) {
    nodes = step.partition;
    add(step.order);
    add(step.calls);
  }
  void operator()(const Sort& step) { add(step.keys); }
  void operator()(const Limit& /*step*/) {}
};

}  // namespace

void for_each_column(const NodePtr& expression, const std::function<void(const NodePtr&)>& look) {
  if (is_column(*expression)) look(expression);
  for (const NodePtr& argument : expression->arguments) {
    if (reads_columns(*argument)) for_each_column(argument, look);
  }
}

NodePtr replace_columns(const NodePtr& expression, const std::function<NodePtr(const NodePtr&)>& replace) {
  return rewrite(expression, [&](const NodePtr& node) {
    return is_column(*node) ? replace(node) : reads_columns(*node) ? nullptr : node;
  });
}

std::vector<NodePtr> operands_of(const Step& step) {
  Operands operands;
  std::visit(operands, step.form);
  return std::move(operands.nodes);
}

}  // namespace iskra::inline query
