#include "plan/expressions.h"

#include <algorithm>

namespace iskra::inline plan {
namespace {

Meaning mirrored(Meaning comparison) {
  using enum Meaning;
  if (comparison == less || comparison == greater) return comparison == less ? greater : less;
  if (comparison == less_or_equal) return greater_or_equal;
  return comparison == greater_or_equal ? less_or_equal : comparison;
}

}  // namespace

ColumnSet set_of(std::span<const NodePtr> columns) {
  ColumnSet set;
  for (const NodePtr& column : columns) set.insert(id_of(column));
  return set;
}

Schema schema_of(std::span<const NodePtr> columns) {
  Schema schema;
  for (const NodePtr& column : columns) schema.push_back({column->name, column->type});
  return schema;
}

Substitution substitution_of(std::span<const NodePtr> columns, std::span<const NodePtr> values) {
  Substitution substitution;
  for (std::size_t i = 0; i < columns.size(); ++i) substitution.emplace(id_of(columns[i]), values[i]);
  return substitution;
}

void for_each_column(const NodePtr& expression, const std::function<void(const NodePtr&)>& look) {
  if (is_column(*expression)) look(expression);
  for (const NodePtr& argument : expression->arguments) {
    if (reads_columns(*argument)) for_each_column(argument, look);
  }
}

NodePtr replace_columns(const NodePtr& expression, const std::function<NodePtr(const NodePtr&)>& replace) {
  return rewrite(expression, [&](const NodePtr& node) -> NodePtr {
    if (is_column(*node)) return replace(node);
    return reads_columns(*node) ? nullptr : node;
  });
}

NodePtr substitute(const NodePtr& expression, const Substitution& substitution) {
  if (substitution.empty()) return expression;
  return replace_columns(expression, [&](const NodePtr& column) {
    const auto found = substitution.find(id_of(column));
    return found == substitution.end() ? nullptr : found->second;
  });
}

bool reads_any(const NodePtr& expression, const ColumnSet& columns) {
  bool reads = false;
  for_each_column(expression, [&](const NodePtr& column) { reads = reads || columns.contains(id_of(column)); });
  return reads;
}

bool reads_only(const NodePtr& expression, const ColumnSet& columns) {
  bool only = true;
  for_each_column(expression, [&](const NodePtr& column) { only = only && columns.contains(id_of(column)); });
  return only;
}

std::vector<NodePtr> split(const NodePtr& expression, Meaning connective) {
  std::vector<NodePtr> operands;
  for (std::vector<NodePtr> parts = {expression}; !parts.empty();) {
    const NodePtr part = std::move(parts.back());
    parts.pop_back();
    if (part->meaning() == connective) {
      parts.insert(parts.end(), part->arguments.rbegin(), part->arguments.rend());
    } else {
      operands.push_back(part);
    }
  }
  return operands;
}

std::optional<Comparison> compare_sides(const NodePtr& condition, const ColumnSet& right_columns) {
  const Meaning meaning = condition->meaning();
  if (meaning < Meaning::equal || meaning >= Meaning::membership || is_volatile(condition)) return std::nullopt;
  const NodePtr& first = condition->arguments[0];
  const NodePtr& second = condition->arguments[1];
  if (!reads_columns(*first) || !reads_columns(*second)) return std::nullopt;
  if (reads_only(second, right_columns) && !reads_any(first, right_columns)) return Comparison{first, meaning, second};
  if (reads_only(first, right_columns) && !reads_any(second, right_columns)) {
    return Comparison{second, mirrored(meaning), first};
  }
  return std::nullopt;
}

NodePtr complete_aggregate(const NodePtr& plain) {
  Node node = *plain;
  std::get<AggregateCall>(node.form).plain = plain;
  return finish(std::move(node));
}

bool is_equivalent(const Node& left, const Node& right) {
  if (same_tree(left, right)) return true;
  const auto* call = left.as<FunctionCall>();
  return call != nullptr && call->commutative && left.name == right.name && left.type == right.type &&
         left.arguments.size() == 2 && right.arguments.size() == 2 &&
         same_tree(*left.arguments[0], *right.arguments[1]) && same_tree(*left.arguments[1], *right.arguments[0]);
}

NodePtr ExpressionMap::find(const Node& value) const {
  for (auto [entry, end] = by_hash_.equal_range(value.hash); entry != end; ++entry) {
    if (is_equivalent(*entry->second.value, value)) return entry->second.column;
  }
  return nullptr;
}

const NodePtr& ExpressionMap::add(const NodePtr& value, NodePtr column) {
  return by_hash_.emplace(value->hash, Entry{value, std::move(column)})->second.column;
}

}  // namespace iskra::inline plan
