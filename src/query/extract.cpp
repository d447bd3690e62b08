#include "query/extract.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace iskra {
namespace {

/// Spark takes `a + b` for `b + a`.
bool is_mirror(const Node& left, const Node& right) {
  constexpr std::array<std::string_view, 9> commutative = {"+", "*", "=", "<>", "<=>", "&", "|", "and", "or"};
  return left.weight == right.weight && left.arguments.size() == 2 && right.arguments.size() == 2 &&
         left.name == right.name && left.type == right.type && std::ranges::count(commutative, left.name) != 0 &&
         same_tree(*left.arguments[0], *right.arguments[1]) && same_tree(*left.arguments[1], *right.arguments[0]);
}

/// The column that holds the same as the value, or null.
NodePtr find_same(const std::vector<Compute>& known, const Node& value) {
  const auto found = std::ranges::find_if(
      known, [&](const Compute& entry) { return same_tree(*entry.value, value) || is_mirror(*entry.value, value); });
  return found == known.end() ? nullptr : found->column;
}

NodePtr shared_column(Planner& planner, const NodePtr& value, std::vector<Compute>& known, std::vector<Step>& steps) {
  if (is_column(*value)) return value;
  if (NodePtr column = find_same(known, *value)) return column;
  return known.emplace_back(Compute{planner.column_for(value, steps), value}).column;
}

bool same_keys(const Window& left, const Window& right) {
  const auto same_key = [](const SortKey& a, const SortKey& b) {
    return a.column->slot == b.column->slot && a.direction == b.direction;
  };
  return std::ranges::equal(left.partition, right.partition, {}, &Node::slot, &Node::slot) &&
         std::ranges::equal(left.order, right.order, same_key);
}

}  // namespace

void Grouper::add_key(const NodePtr& value) {
  if (find_same(keys_, *value)) return;
  group_.keys.push_back(planner_.key_for(value, steps_));
  keys_.push_back({group_.keys.back(), value});
}

const Node* Grouper::ungrouped(const NodePtr& node) const {
  if (node->role == Node::Role::aggregate || find_same(keys_, *node)) return nullptr;
  if (is_column(*node) && node->slot < first_output_) return node.get();
  for (const NodePtr& argument : node->arguments) {
    if (const Node* column = ungrouped(argument)) return column;
  }
  return nullptr;
}

NodePtr Grouper::lift(const NodePtr& expression, std::string_view condition, const Span& span) {
  if (const Node* column = ungrouped(expression)) {
    throw Error(condition, fmt::format("`{}` is neither in GROUP BY nor inside an aggregate.", column->name), span);
  }
  return rewrite(expression, [this](const NodePtr& node) {
    return node->role == Node::Role::aggregate ? add_call(node) : node->is_constant() ? node : find_same(keys_, *node);
  });
}

NodePtr Grouper::add_call(const NodePtr& call) {
  if (NodePtr column = find_same(calls_, *call)) return column;
  planner_.run().check();
  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : call->arguments)
    arguments.push_back(shared_column(planner_, argument, arguments_, steps_));
  NodePtr column = planner_.new_column({call->name, call->type});
  calls_.push_back({column, call});
  group_.calls.push_back({column, with_arguments(*call, std::move(arguments))});
  return column;
}

void Grouper::add_steps(std::vector<Step>& steps) {
  std::ranges::move(steps_, std::back_inserter(steps));
  steps.push_back({std::move(group_)});
}

NodePtr Windower::lift(const NodePtr& expression) {
  return rewrite(expression, [this](const NodePtr& node) {
    return node->role == Node::Role::window ? add_call(node) : node->relational ? nullptr : node;
  });
}

NodePtr Windower::add_call(const NodePtr& call) {
  if (NodePtr column = find_same(calls_, *call)) return column;
  planner_.run().check();
  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : call->arguments) {
    const NodePtr lifted = lift(argument);
    if (argument->relational) close_windows();
    arguments.push_back(shared_column(planner_, lifted, arguments_, steps_));
  }
  const auto& use = static_cast<const WindowCall&>(*call->operation);
  const auto order = std::span(arguments).last(use.order.size());
  const auto partition = std::span(arguments).last(use.partition_keys + order.size()).first(use.partition_keys);
  Window keys{.partition = {partition.begin(), partition.end()}};
  for (std::size_t i = 0; i < order.size(); ++i) keys.order.push_back({order[i], use.order[i]});
  arguments.resize(arguments.size() - partition.size() - order.size());

  auto window = std::ranges::find_if(open_, [&](const Window& open) { return same_keys(open, keys); });
  if (window == open_.end()) window = open_.insert(window, std::move(keys));
  NodePtr column = planner_.new_column({use.plain->name, call->type});
  calls_.push_back({column, call});
  window->calls.push_back({column, with_arguments(*call, std::move(arguments))});
  return column;
}

void Windower::close_windows() {
  for (Window& window : std::exchange(open_, {})) steps_.push_back({std::move(window)});
}

void Windower::add_steps(std::vector<Step>& steps) {
  close_windows();
  std::ranges::move(steps_, std::back_inserter(steps));
}

}  // namespace iskra
