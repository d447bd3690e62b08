#include "query/extract.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "vector/compare.h"

namespace iskra::inline query {
namespace {

/// Spark takes `a + b` for `b + a`.
bool is_mirror(const Node& left, const Node& right) {
  const auto* call = left.as<FunctionCall>();
  return left.weight == right.weight && left.arguments.size() == 2 && right.arguments.size() == 2 &&
         left.name == right.name && left.type == right.type && call != nullptr && call->commutative &&
         same_tree(*left.arguments[0], *right.arguments[1]) && same_tree(*left.arguments[1], *right.arguments[0]);
}

/// A hash of a tree's top levels, which is the same for trees that compute the same, and for mirrors.
std::uint64_t outline(const Node& node, int levels = 6) {
  if (node.is_constant()) return hash_of(node.constant());
  if (const auto* column = node.as<ColumnRef>()) return mix_hash(column->id, 0);
  std::uint64_t parts = node.weight;
  for (const NodePtr& argument : node.arguments) parts += levels > 0 ? outline(*argument, levels - 1) : 0;
  return mix_hash(parts, node.form.index());
}

bool same_keys(const Window& left, const Window& right) {
  const auto same_key = [](const SortKey& a, const SortKey& b) {
    return id_of(a.column) == id_of(b.column) && a.direction == b.direction;
  };
  return std::ranges::equal(left.partition, right.partition, {}, id_of, id_of) &&
         std::ranges::equal(left.order, right.order, same_key);
}

}  // namespace

NodePtr Known::find(const Node& value) const {
  if (by_outline_.empty()) return nullptr;
  for (auto [entry, end] = by_outline_.equal_range(outline(value)); entry != end; ++entry) {
    const auto& [column, known] = entry->second;
    if (same_tree(*known, value) || is_mirror(*known, value)) return column;
  }
  return nullptr;
}

const NodePtr& Known::add(const NodePtr& value, NodePtr column) {
  return by_outline_.emplace(outline(*value), Compute{std::move(column), value})->second.column;
}

NodePtr Known::column_for(const NodePtr& value, Planner& planner, std::vector<Step>& steps) {
  if (is_column(*value)) return value;
  const NodePtr column = find(*value);
  return column ? column : add(value, planner.column_for(value, steps));
}

void Grouper::add_key(const NodePtr& value) {
  if (!keys_.find(*value)) group_.keys.push_back(keys_.add(value, planner_.key_for(value, steps_)));
}

const Node* Grouper::ungrouped(const NodePtr& node) const {
  if (node->is<AggregateCall>() || keys_.find(*node)) return nullptr;
  if (is_column(*node) && id_of(node) < first_output_) return node.get();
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
    return node->is<AggregateCall>() ? add_call(node) : node->is_constant() ? node : keys_.find(*node);
  });
}

NodePtr Grouper::add_call(const NodePtr& call) {
  if (NodePtr column = calls_.find(*call)) return column;
  check_interrupt();
  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : call->arguments)
    arguments.push_back(arguments_.column_for(argument, planner_, steps_));
  NodePtr column = planner_.new_column({call->name, call->type});
  calls_.add(call, column);
  group_.calls.push_back({column, with_arguments(*call, std::move(arguments))});
  return column;
}

void Grouper::add_steps(std::vector<Step>& steps) {
  std::ranges::move(steps_, std::back_inserter(steps));
  steps.push_back({std::move(group_)});
}

NodePtr Windower::lift(const NodePtr& expression) {
  return rewrite(expression, [this](const NodePtr& node) {
    return node->is<WindowCall>() ? add_call(node) : node->relational ? nullptr : node;
  });
}

NodePtr Windower::add_call(const NodePtr& call) {
  if (NodePtr column = calls_.find(*call)) return column;
  check_interrupt();
  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : call->arguments) {
    const NodePtr lifted = lift(argument);
    if (argument->relational) close_windows();
    arguments.push_back(arguments_.column_for(lifted, planner_, steps_));
  }
  const auto& use = *call->as<WindowCall>()->spec;
  const auto order = std::span(arguments).last(use.order.size());
  const auto partition = std::span(arguments).last(use.partition_keys + order.size()).first(use.partition_keys);
  Window keys{.partition = {partition.begin(), partition.end()}};
  for (std::size_t i = 0; i < order.size(); ++i) keys.order.push_back({order[i], use.order[i]});
  arguments.resize(arguments.size() - partition.size() - order.size());

  auto window = std::ranges::find_if(open_, [&](const Window& open) { return same_keys(open, keys); });
  if (window == open_.end()) window = open_.insert(window, std::move(keys));
  NodePtr column = planner_.new_column({use.plain->name, call->type});
  calls_.add(call, column);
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

}  // namespace iskra::inline query
