#pragma once

#include "bind/query/query_binder.h"

namespace iskra::inline bind {

/// The groups of a SELECT. It takes the aggregates out of expressions, and leaves the columns that will hold them.
class Groups {
 public:
  /// Of all columns that an expression may read, only `rows` belong to single rows.
  Groups(QueryBinder& query, ColumnSet rows) : query_(query), plans_(query.plans()), rows_(std::move(rows)) {}

  /// Gives the key's position. Each key must be added before any expression is lifted.
  std::size_t add_key(const NodePtr& value);
  /// Makes a group for each of these sets of keys, in which the other keys are NULL.
  void set_grouping_sets(std::vector<std::vector<std::size_t>> sets, const Span& span);

  /// The expression over the groups. Throws `condition` where it reads a column outside the keys and aggregates.
  NodePtr lift(const NodePtr& expression, std::string_view condition, const Span& span);
  /// Whether `lift` would take the expression.
  [[nodiscard]] bool is_grouped(const NodePtr& expression) const { return ungrouped(expression) == nullptr; }
  [[nodiscard]] bool is_key(const Node& value) const { return keys_.find(value) != nullptr; }
  [[nodiscard]] const std::vector<NodePtr>& key_values() const { return values_; }

  void add_operators(PlanPtr& plan);

 private:
  [[nodiscard]] const Node* ungrouped(const NodePtr& node) const;
  NodePtr add_spelling(const NodePtr& value);
  NodePtr add_call(const NodePtr& call);
  NodePtr lift_grouping(const Node& call);
  void expand(PlanPtr& plan);

  QueryBinder& query_;
  PlanContext& plans_;
  ColumnSet rows_;
  /// What the rows compute for the keys and the calls.
  std::vector<Assignment> inputs_;
  std::vector<NodePtr> values_;
  /// The column that shows each of the values: its key, or for a collated string the first that has the key.
  Columns shown_;
  ExpressionMap keys_;
  ExpressionMap calls_;
  ExpressionMap arguments_;
  logical::Aggregate aggregate_;

  std::vector<std::vector<std::size_t>> sets_;
  /// With grouping sets: the keys before any is made NULL, and a bit for each key that a row's set leaves out.
  Columns full_keys_;
  NodePtr grouping_id_;
};

}  // namespace iskra::inline bind
