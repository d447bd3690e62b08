// The logical plan: an immutable tree of operators.
//
// Each column is defined once in a tree, and its id names it in all operators above. Only Project, Filter and Join
// hold expressions; the other operators read columns that a Project has made.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "catalog/table.h"
#include "expr/aggregate.h"
#include "plan/expressions.h"

namespace iskra::logical {

struct Assignment {
  NodePtr column;
  NodePtr value;
};

struct SortKey {
  NodePtr column;
  Direction direction;
};

/// Columns that stand for some of a table's columns or a struct's fields, and the positions of those.
struct Selection {
  Columns columns;
  std::vector<Index> positions;
};

struct Scan {
  TablePtr table;
  Selection selection;
  std::string name;
};

/// `count` numbers. A query without FROM reads one, in no column.
struct RangeScan {
  Selection selection;
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::uint64_t count = 1;
};

/// Reads one of the statement's common tables.
struct CommonScan {
  Index table;
  Selection selection;
};

/// Adds columns, each of which may read those before it.
struct Project {
  std::vector<Assignment> assignments;
};

struct Filter {
  Conditions conditions;
};

/// Repeats each row for each struct in its array, whose fields it adds.
struct Generate {
  NodePtr array;
  Selection fields;
  bool outer = false;
};

/// Leaves a row for each group, with the keys and the calls. Without keys there is always one.
struct Aggregate {
  Columns keys;
  std::vector<Assignment> calls;
  /// How many rows of a DISTINCT will be read, where that is known.
  std::optional<Index> wanted = {};
};

/// Sorts the rows and adds the calls, whose arguments end before the keys.
struct Window {
  Columns partition;
  std::vector<SortKey> order;
  std::vector<Assignment> calls;
};

struct Sort {
  std::vector<SortKey> keys;
  /// How many rows will be read, where that is known.
  std::optional<Index> wanted;
};

struct Limit {
  Index offset = 0;
  std::optional<Index> count;
};

enum class JoinType : std::uint8_t {
  inner,
  left,
  right,
  full,
  single,      // a left join in which a second match is an error
  semi,        // the left rows that have a match
  anti,        // the left rows that have none
  mark,        // all left rows, and whether each has a match
  right_semi,  // `semi` and `anti` with the inputs swapped
  right_anti,
};

/// The right input is held in memory, and the left one streams past it.
struct Join {
  JoinType type = JoinType::inner;
  Conditions conditions;
  /// The column that a mark join adds.
  NodePtr mark;
  /// The equalities of NOT IN, which a NULL on either side meets too. `lower_membership` removes them.
  Conditions membership;
  /// What the right input reads of each left row. `unnest_subqueries` removes them.
  std::vector<Assignment> parameters;
};

/// The inputs' rows one after the other.
struct Union {
  Columns columns;
  /// For each input, its column for each of `columns`.
  std::vector<Columns> branches;
};

/// The rows of the first input, and then those of the second, again and again while it gives any. The second reads
/// the rows of the round before as the common table `table`.
struct Recursion {
  Union rounds;
  Index table;
  /// Negative for no limit.
  std::int64_t most_levels;
  std::int64_t most_rows;
};

using Operator = std::variant<Scan, RangeScan, CommonScan, Project, Filter, Generate, Aggregate, Window, Sort, Limit,
                              Join, Union, Recursion>;

}  // namespace iskra::logical

namespace iskra::inline plan {

using logical::Assignment;
using logical::JoinType;

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct Plan {
  logical::Operator op;
  std::vector<PlanPtr> inputs;
  int height = 1;

  /// Null for another operator.
  template <class Operator>
  [[nodiscard]] const Operator* as() const {
    return std::get_if<Operator>(&op);
  }
  template <class Operator>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Operator>(op);
  }
  [[nodiscard]] const PlanPtr& input() const { return inputs.front(); }
};

/// A plan and the columns that are wanted of it, which may repeat.
struct Query {
  PlanPtr plan;
  Columns output;
};

/// Throws where the tree gets too high to be walked on a small stack.
PlanPtr make_plan(logical::Operator op, std::vector<PlanPtr> inputs = {});
/// These give the input itself where there is nothing to do.
PlanPtr make_project(const PlanPtr& input, std::vector<Assignment> assignments);
PlanPtr make_filter(const PlanPtr& input, Conditions conditions);
/// All of the columns, in order.
logical::Selection select_all(Columns columns);

/// Whether a join gives the columns of its left input, and those of its right one.
bool gives_left_columns(JoinType type);
bool gives_right_columns(JoinType type);
/// Whether a left row without a match shows in the result, and a right one.
bool keeps_unmatched_left(JoinType type);
bool keeps_unmatched_right(JoinType type);

/// The columns of a plan's rows.
Columns columns_of(const Plan& plan);
/// Calls `look` for each expression and column that an operator reads, and for each column that it defines.
void for_each_operand(const logical::Operator& op, const std::function<void(const NodePtr&)>& look);
void for_each_definition(const logical::Operator& op, const std::function<void(const NodePtr&)>& look);
/// The operator with other operands, or other definitions.
logical::Operator map_operands(logical::Operator op, const std::function<NodePtr(const NodePtr&)>& change);
logical::Operator map_definitions(logical::Operator op, const std::function<NodePtr(const NodePtr&)>& change);

using Rewrite = std::function<PlanPtr(const PlanPtr&)>;

/// The same operator over other inputs.
PlanPtr map_inputs(const PlanPtr& plan, const Rewrite& change);
/// Rewrites each operator after its inputs.
PlanPtr transform_up(const PlanPtr& plan, const Rewrite& change);
/// Calls `look` on each operator, from the top down.
void for_each_operator(const Plan& plan, const std::function<void(const Plan&)>& look);
/// Whether an operand of any operator in the tree passes the test.
bool any_operand(const Plan& plan, const std::function<bool(const NodePtr&)>& test);
bool reads_column(const Plan& plan, const NodePtr& column);

}  // namespace iskra::inline plan
