// What plans need to know of expressions over their columns.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "expr/node.h"

namespace iskra::inline plan {

/// Each is a ColumnRef.
using Columns = std::vector<NodePtr>;
using ColumnSet = std::unordered_set<ColumnId>;
/// What to put in the place of some columns.
using Substitution = std::unordered_map<ColumnId, NodePtr>;
/// All must be true. A later one sees only the rows that pass those before it.
using Conditions = std::vector<NodePtr>;

inline bool is_column(const Node& node) { return node.is<ColumnRef>(); }
inline ColumnId id_of(const NodePtr& column) { return std::get<ColumnRef>(column->form).id; }
inline bool is_volatile(const NodePtr& node) { return node->volatility == Volatility::per_call; }
inline bool reads_columns(const Node& node) { return !node.scopes.empty() && node.scopes.front() == row_scope; }
/// Copies of a column's expression take its place only while they stay this small.
inline bool is_modest(const Node& node) { return node.depth < 64 && node.weight < 2000; }

ColumnSet set_of(std::span<const NodePtr> columns);
Schema schema_of(std::span<const NodePtr> columns);
/// Pairs the columns with their replacements.
Substitution substitution_of(std::span<const NodePtr> columns, std::span<const NodePtr> values);

/// Calls `look` for each place where an expression reads a column.
void for_each_column(const NodePtr& expression, const std::function<void(const NodePtr&)>& look);
/// Replaces each column for which `replace` gives a node.
NodePtr replace_columns(const NodePtr& expression, const std::function<NodePtr(const NodePtr&)>& replace);
NodePtr substitute(const NodePtr& expression, const Substitution& substitution);
bool reads_any(const NodePtr& expression, const ColumnSet& columns);
bool reads_only(const NodePtr& expression, const ColumnSet& columns);

/// The operands of nested ANDs, or of nested ORs, from left to right.
std::vector<NodePtr> split(const NodePtr& expression, Meaning connective);

/// A comparison of a value from each input of a join, turned so that the left input's comes first.
struct Comparison {
  NodePtr left;
  Meaning meaning;
  NodePtr right;

  [[nodiscard]] bool is_equality() const { return meaning == Meaning::equal || meaning == Meaning::null_safe_equal; }
};

/// Nothing where the condition is no such comparison.
std::optional<Comparison> compare_sides(const NodePtr& condition, const ColumnSet& right_columns);

/// The node of an aggregate without DISTINCT or FILTER, from the call as its function made it.
NodePtr complete_aggregate(const NodePtr& plain);

/// Expressions, and the columns that hold them.
class ExpressionMap {
 public:
  /// The column that holds the same as the value, or null.
  [[nodiscard]] NodePtr find(const Node& value) const;
  const NodePtr& add(const NodePtr& value, NodePtr column);

 private:
  struct Entry {
    NodePtr value;
    NodePtr column;
  };

  std::unordered_multimap<std::uint64_t, Entry> by_hash_;
};

/// Whether two trees compute the same. Spark takes `a + b` for `b + a`.
bool is_equivalent(const Node& left, const Node& right);

}  // namespace iskra::inline plan
