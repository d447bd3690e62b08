// The syntax tree of a query.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "syntax/expression.h"

namespace iskra::ast {

struct From;
using FromPtr = std::shared_ptr<const From>;
using NamedWindows = std::vector<std::pair<std::string, Window>>;

/// `VALUES (1, 'a'), (2, 'b')`.
struct Values {
  std::vector<std::vector<ExpressionPtr>> rows;
};

/// TABLESAMPLE: the first rows, or each row by chance.
struct Sample {
  ExpressionPtr rows;
  double share = 1;
  std::optional<std::int64_t> seed;
};

/// A table's name (`parquet.`path`` has two parts), a table function, VALUES, a subquery, or joins in parentheses.
struct Relation {
  std::variant<Name, ExpressionPtr, Values, QueryPtr, FromPtr> form;
  std::string alias;
  std::vector<std::string> column_names;
  std::optional<Sample> sample;
  Span span;
};

/// A comma is an inner join.
struct Join {
  enum class Type : std::uint8_t { inner, cross, left, right, full, semi, anti };

  Type type = Type::inner;
  bool is_natural = false;
  bool is_lateral = false;
  Relation right;
  ExpressionPtr condition;
  std::vector<std::string> using_names;
  Span span;
};

/// `LATERAL VIEW [OUTER] explode(a) t AS x`.
struct LateralView {
  ExpressionPtr generator;
  bool outer = false;
  std::string alias;
  std::vector<std::string> column_names;
};

/// `PIVOT (aggregates FOR key IN (values))`. Several columns as the key are a struct.
struct Pivot {
  std::vector<ExpressionPtr> aggregates;
  ExpressionPtr key;
  std::vector<ExpressionPtr> values;
};

/// `UNPIVOT (value_names FOR label_name IN (sets))`.
struct Unpivot {
  struct Set {
    std::vector<ExpressionPtr> columns;
    std::string alias;
  };

  bool includes_nulls = false;
  std::vector<std::string> value_names;
  std::string label_name;
  std::vector<Set> sets;
  Span span;
  std::string alias;
};

/// Each step works on all that stands before it.
struct From {
  using Step = std::variant<Join, LateralView, Pivot, Unpivot>;

  Relation first;
  std::vector<Step> steps;
};

struct GroupingElement {
  enum class Form : std::uint8_t { keys, rollup, cube, sets };

  Form form = Form::keys;
  /// One key, or a list in parentheses within another form.
  std::vector<ExpressionPtr> keys;
  std::vector<GroupingElement> parts;
};

struct GroupBy {
  /// GROUP BY ALL is the name `all`, as is ORDER BY ALL.
  std::vector<GroupingElement> elements;
  /// Those before GROUPING SETS in `GROUP BY a, b GROUPING SETS (...)`, which only fix the order of the keys.
  std::vector<ExpressionPtr> listed_keys;
  Span span;

  [[nodiscard]] bool has_sets() const {
    return std::ranges::any_of(
        elements, [](const GroupingElement& element) { return element.form != GroupingElement::Form::keys; });
  }
  [[nodiscard]] const Expression* only_key() const {
    return elements.size() == 1 && !has_sets() ? elements.front().keys.front().get() : nullptr;
  }
};

struct Select {
  bool distinct = false;
  std::vector<ExpressionPtr> items;
  FromPtr from;
  ExpressionPtr where;
  std::optional<GroupBy> group_by;
  ExpressionPtr having;
  NamedWindows windows;
  ExpressionPtr qualify;
  /// Whether it is the `SELECT *` that a bare VALUES, `TABLE t` or `FROM t` stands for.
  bool is_implied = false;
};

/// Set operators applied from left to right.
struct SetOperation {
  enum class Operator : std::uint8_t { union_, intersect, except };
  struct Link {
    Operator op;
    bool all = false;
    QueryPtr operand;
  };

  QueryPtr first;
  std::vector<Link> links;
};

/// The clauses at the end of a query. All rows lie in one partition, so SORT BY is ORDER BY, and CLUSTER BY sorts too.
struct Organization {
  std::vector<SortKey> order_by;
  std::vector<ExpressionPtr> distribute_by;
  NamedWindows windows;
  ExpressionPtr limit;
  ExpressionPtr offset;

  [[nodiscard]] bool sorts() const { return !order_by.empty() || !distribute_by.empty(); }
  [[nodiscard]] bool is_empty() const { return !sorts() && windows.empty() && !limit && !offset; }
};

/// A query, and the operators after each `|>`.
struct Pipe {
  struct Extend {
    std::vector<ExpressionPtr> items;
  };
  struct Set {
    std::vector<NamedArgument> assignments;
  };
  struct Drop {
    std::vector<Name> names;
  };
  struct As {
    std::string name;
  };
  struct Where {
    ExpressionPtr condition;
  };
  struct Aggregate {
    std::vector<ExpressionPtr> items;
    std::vector<ExpressionPtr> keys;
  };
  using Step = std::variant<Select, Extend, Set, Drop, As, Where, Aggregate, Join, Pivot, Unpivot, Sample,
                            SetOperation::Link, Organization>;

  QueryPtr first;
  std::vector<Step> steps;
};

struct NamedQuery {
  std::string name;
  std::vector<std::string> column_names;
  QueryPtr query;
  /// MAX RECURSION LEVEL.
  std::optional<std::int64_t> most_levels;
};

struct Query {
  std::vector<NamedQuery> with;
  bool is_recursive = false;
  std::variant<Select, SetOperation, Pipe, QueryPtr> body;
  Organization clauses;
  Span span;
};

}  // namespace iskra::ast
