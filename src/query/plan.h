// A query with its names resolved: a source of rows, and the steps that they go through.
//
// Each column of a statement is a variable of the row's scope with a slot of its own, which identifies it through all
// steps. Only Compute and Filter hold expressions; the other steps read columns that a Compute has made.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "expr/aggregate.h"
#include "expr/node.h"
#include "query/table.h"

namespace iskra::inline query {

using Columns = std::vector<NodePtr>;

inline bool is_column(const Node& node) { return node.is<ColumnRef>(); }
inline ColumnId id_of(const NodePtr& column) { return column->as<ColumnRef>()->id; }

struct SortKey {
  NodePtr column;
  Direction direction;
};

/// Adds a column.
struct Compute {
  NodePtr column;
  NodePtr value;
};

struct Filter {
  NodePtr condition;
};

/// Repeats each row for each struct in its array, whose fields it adds.
struct Generate {
  NodePtr array;
  Columns fields;
  bool outer = false;
};

/// Leaves a row for each group, with the keys and the calls. Without keys there is always one.
struct Group {
  Columns keys;
  std::vector<Compute> calls;
};

/// Sorts the rows and adds the calls. Their arguments end before the keys.
struct Window {
  Columns partition;
  std::vector<SortKey> order;
  std::vector<Compute> calls;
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

struct Step {
  std::variant<Compute, Filter, Generate, Group, Window, Sort, Limit> form;
  /// The columns from before this step that later steps read. `optimize` sets them, but not for a Compute, nor for a
  /// Filter that another follows.
  Columns carried;

  template <class Form>
  [[nodiscard]] const Form* as() const {
    return std::get_if<Form>(&form);
  }
};

/// `count` numbers.
struct Range {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::uint64_t count = 1;
};

struct Plan {
  /// Several plans give their outputs one after the other.
  std::variant<Range, TablePtr, std::vector<Plan>> source;
  /// The source's columns. `optimize` clears those that nothing reads.
  Columns input;
  std::vector<Step> steps;
  Columns output;
};

/// Calls `look` for each place where an expression reads a column.
void for_each_column(const NodePtr& expression, const std::function<void(const NodePtr&)>& look);

/// Replaces each column for which `replace` gives a node.
NodePtr replace_columns(const NodePtr& expression, const std::function<NodePtr(const NodePtr&)>& replace);

/// The expressions and columns that a step reads.
std::vector<NodePtr> operands_of(const Step& step);

/// Makes the plan compute no more than Spark would, and no sooner: it drops what nothing reads, filters as early as
/// it can, and computes each column only when it is first needed.
void optimize(Plan& plan);

}  // namespace iskra::inline query
