#include "bind/query/windows.h"

#include <algorithm>

namespace iskra::inline bind {
namespace {

bool same_keys(const logical::Window& left, const logical::Window& right) {
  const auto same_key = [](const logical::SortKey& a, const logical::SortKey& b) {
    return id_of(a.column) == id_of(b.column) && a.direction == b.direction;
  };
  return std::ranges::equal(left.partition, right.partition, {}, id_of, id_of) &&
         std::ranges::equal(left.order, right.order, same_key);
}

}  // namespace

NodePtr Windows::lift(const NodePtr& expression) {
  return rewrite(expression, [this](const NodePtr& node) -> NodePtr {
    if (node->is<WindowCall>()) return add_call(node);
    return node->relational ? nullptr : node;
  });
}

NodePtr Windows::add_call(const NodePtr& call) {
  if (NodePtr column = calls_.find(*call)) return column;
  check_interrupt();

  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : call->arguments) {
    if (is_column(*argument)) query_.refuse_correlation(argument, "a window", call->span);
    const NodePtr lifted = lift(argument);
    if (argument->relational) add_operators();
    const NodePtr known = arguments_.find(*lifted);
    arguments.push_back(known ? known : arguments_.add(lifted, query_.plans().column_for(lifted, inputs_)));
  }
  const WindowSpec& spec = *call->as<WindowCall>()->spec;
  const auto order = std::span(arguments).last(spec.order.size());
  const auto partition = std::span(arguments).last(spec.partition_keys + order.size()).first(spec.partition_keys);
  logical::Window keys{.partition = {partition.begin(), partition.end()}};
  for (std::size_t i = 0; i < order.size(); ++i) keys.order.push_back({order[i], spec.order[i]});
  arguments.resize(arguments.size() - partition.size() - order.size());

  auto window = std::ranges::find_if(open_, [&](const logical::Window& open) { return same_keys(open, keys); });
  if (window == open_.end()) window = open_.insert(window, std::move(keys));
  window->calls.push_back(
      {query_.plans().new_column({spec.plain->name, call->type}), with_arguments(*call, std::move(arguments))});
  return calls_.add(call, window->calls.back().column);
}

void Windows::add_operators() {
  if (!open_.empty()) query_.refuse_recursion(*plan_, "a window");
  query_.project(plan_, std::exchange(inputs_, {}));
  for (logical::Window& window : std::exchange(open_, {})) plan_ = make_plan(std::move(window), {plan_});
}

}  // namespace iskra::inline bind
