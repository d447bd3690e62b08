// Takes aggregates and windows out of expressions, and leaves the columns that their steps will make.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "query/planner.h"

namespace iskra::inline query {

/// Expressions, and the columns that hold them.
class Known {
 public:
  /// The column that holds the same as the value, or null.
  [[nodiscard]] NodePtr find(const Node& value) const;
  const NodePtr& add(const NodePtr& value, NodePtr column);
  /// The value's column, which a new step computes unless one has.
  NodePtr column_for(const NodePtr& value, Planner& planner, std::vector<Step>& steps);

 private:
  std::unordered_multimap<std::uint64_t, Compute> by_outline_;
};

/// The groups of a SELECT.
class Grouper {
 public:
  /// The columns before `first_output` are those of the rows; the others belong to the groups already.
  Grouper(Planner& planner, Index first_output) : planner_(planner), first_output_(first_output) {}

  void add_key(const NodePtr& value);
  /// The expression over the groups. Throws `condition` where it reads a column outside the keys and aggregates.
  NodePtr lift(const NodePtr& expression, std::string_view condition, const Span& span);
  /// Whether `lift` would take the expression.
  [[nodiscard]] bool is_grouped(const NodePtr& expression) const { return ungrouped(expression) == nullptr; }
  void add_steps(std::vector<Step>& steps);

 private:
  [[nodiscard]] const Node* ungrouped(const NodePtr& node) const;
  NodePtr add_call(const NodePtr& call);

  Planner& planner_;
  Index first_output_;
  Known keys_;
  Known calls_;
  Known arguments_;
  std::vector<Step> steps_;
  Group group_;
};

/// The windows of a SELECT. Calls with the same partition and order share a step.
class Windower {
 public:
  explicit Windower(Planner& planner) : planner_(planner) {}

  NodePtr lift(const NodePtr& expression);
  void add_steps(std::vector<Step>& steps);

 private:
  NodePtr add_call(const NodePtr& call);
  void close_windows();

  Planner& planner_;
  Known calls_;
  Known arguments_;
  std::vector<Window> open_;
  std::vector<Step> steps_;
};

}  // namespace iskra::inline query
