// Queries' syntax trees to logical plans.
#pragma once

#include <array>
#include <deque>
#include <map>

#include "base/scoped.h"
#include "bind/binder.h"
#include "bind/query/clause_checks.h"
#include "plan/plan_context.h"

namespace iskra::inline bind {

/// A plan, and the names of its columns.
struct Relation {
  PlanPtr plan;
  ColumnBindings columns;

  /// Of the columns that are not hidden.
  [[nodiscard]] Columns output() const;
  [[nodiscard]] Schema schema() const;
  void drop_hidden();
  /// Makes it a table of this name.
  void qualify(const std::vector<std::string>& qualifier);
};

/// Binds the queries of one statement. All that it is given must outlive it.
class QueryBinder {
 public:
  QueryBinder(const Catalog& catalog, const Parameters& parameters, QueryContext& context, bool folds);
  QueryBinder(const QueryBinder&) = delete;
  QueryBinder& operator=(const QueryBinder&) = delete;
  ~QueryBinder() = default;

  // bind_query.cpp
  Relation query(const ast::Query& query);
  /// The rows of a view that has, or is to have, this name.
  Relation view(const ObjectName& name, const View& view, bool is_new = false);
  /// An expression that reads no row, where no aggregate, window or generator may stand.
  NodePtr bind_alone(const ast::Expression& expression, ColumnBindings constants = {});
  /// The scope of these tiers within the current subquery.
  [[nodiscard]] Scope scope(std::vector<ColumnBindings> tiers) const {
    return {std::move(tiers), outer_, binder_.settings.is_case_sensitive};
  }
  /// The conjuncts of a condition, which stay apart however many they are.
  Conditions bind_conditions(const ast::Expression& condition, const Scope& scope);
  /// Leaves one of each set of equal rows.
  void make_distinct(Relation& relation, const Span& span);

  // bind_from.cpp
  Relation from(const ast::From& from);
  Relation table(const TablePtr& table, const std::string& name = {});
  /// A query without FROM reads it.
  static PlanPtr one_row();
  /// Adds the rows of a generator's node, and gives its columns under these names, or under their own.
  ColumnBindings generate(PlanPtr& plan, const NodePtr& generator, std::span<const std::string> names, bool outer);
  /// The same in two parts, for a generator whose array is not final yet.
  ColumnBindings generated_columns(const Node& generator, std::span<const std::string> names);
  void unnest(PlanPtr& plan, const NodePtr& array, const ColumnBindings& columns, bool outer);
  /// The body of a SQL table function over these values of its parameters.
  Relation table_function(const SqlFunction& function, std::span<const NodePtr> values);

  // bind_subquery.cpp
  Bound bind_subquery(const ast::Subquery& subquery, std::vector<Bound> operands, OuterScope& around, const Span& span);
  /// These add an operator, and before it the joins for the subqueries in its expressions.
  void project(PlanPtr& plan, const std::vector<Assignment>& assignments);
  void filter(PlanPtr& plan, const Conditions& conditions);
  /// Throws where an expression in this clause reads the query around the current one.
  void refuse_correlation(const NodePtr& expression, std::string_view clause, const Span& span) const;
  /// The first scalar subquery that reads the current row, or null.
  [[nodiscard]] const Node* find_correlated_scalar(const Node& expression) const;
  /// Throws where a correlated subquery, or one of IN or EXISTS, stands in this clause.
  void refuse_joined_subquery(const Node& expression, std::string_view clause) const;
  [[nodiscard]] bool is_correlated(const Plan& plan) const;

  // bind_aggregate.cpp
  /// Completes a call that has DISTINCT, IGNORE NULLS, WITHIN GROUP, FILTER or OVER, or whose node is an aggregate or a
  /// window function. `plain` is the call bound without these.
  Bound complete_call(const ast::Call& call, Bound plain, const Binder::BindPart& bind);

  // bind_join.cpp
  /// Adds the conditions of ON to a join.
  void join_on(Relation& left, Relation& right, logical::Join& join, const ast::Expression& condition);

  // bind_with.cpp
  /// Brings the queries of a WITH into reach.
  void define(const ast::Query& query);
  /// Puts them all out of reach, for as long as the result lives.
  [[nodiscard]] Scoped<std::size_t> hide_common_queries() { return {first_common_query_, common_queries_.size()}; }
  /// Throws where a plan reads the round before of a recursion, which must not pass through `place`.
  void refuse_recursion(const Plan& plan, std::string_view place) const;

  Binder& binder() { return binder_; }
  PlanContext& plans() { return plans_; }
  QueryContext& context() { return binder_.context(); }
  /// Whether the statement reads a file.
  [[nodiscard]] bool reads_files() const { return reads_files_; }

  /// The innermost WINDOW clause. As in Spark, it hides all of those around it.
  std::span<const ast::NamedWindows::value_type> windows;
  /// Puts a WINDOW clause in reach, unless it is empty, for as long as the result lives.
  [[nodiscard]] Scoped<decltype(windows)> use_windows(const ast::NamedWindows& clause) {
    return {windows, clause.empty() ? windows : std::span(clause)};
  }
  /// Where it is set, an aggregate's arguments are bound in this scope and not in that of the call.
  const Scope* aggregate_scope = nullptr;
  /// Whether an aggregate of outer columns alone may belong to the query around, as it may in WHERE and HAVING.
  bool lifts_aggregates = false;

 private:
  /// A query that a WITH names.
  struct CommonQuery {
    const ast::NamedQuery* definition;
    /// Nothing while a recursive one has no anchor yet.
    std::optional<Index> table;
    std::vector<std::string> names;
    /// The subquery whose outer columns it reads, if any.
    const OuterScope* outer = nullptr;
    bool is_read = false;
  };

  struct PendingSubquery {
    ast::Subquery::Form form;
    Columns parameters;
    bool is_joined = false;
  };

  /// The columns of the subqueries that a plan has joined: of plain ones, and of those under NOT.
  using JoinedSubqueries = std::array<ExpressionMap, 2>;

  // bind_query.cpp
  Relation body(const ast::Query& query);
  void add_limit(Relation& relation, const ast::Organization& clauses, const Span& span);
  void organize(Relation& relation, const ast::Organization& clauses, const Span& span);
  /// Counts text that is bound again, and throws where there is too much of it.
  void count_expansion(const Span& span);
  /// Binds a query that has its own aggregates, and sees only this around it.
  Relation nested_query(const ast::Query& query, OuterScope* outer);

  // bind_with.cpp

  Relation recursive(const ast::NamedQuery& definition);
  std::optional<Relation> common_query(const std::string& name);

  // bind_from.cpp
  Relation relation(const ast::Relation& relation);
  Relation named(const ast::Name& name);
  Relation file(const ast::Name& name);
  Relation values(const ast::Values& values, std::size_t named_columns);
  Relation table_function(const ast::Expression& call, std::size_t named_columns);
  Relation range(const ast::Call& call);
  void extend(Relation& rows, const ast::LateralView& view);
  void extend(Relation& rows, const ast::Sample& sample);

  // bind_join.cpp
  void extend(Relation& rows, const ast::Join& join);

  // bind_pivot.cpp
  void extend(Relation& rows, const ast::Pivot& pivot);
  void extend(Relation& rows, const ast::Unpivot& unpivot);

  // bind_aggregate.cpp
  Bound lift_aggregate(Bound call);

  // bind_set_operation.cpp
  Relation set_operation(Relation first, std::span<const ast::SetOperation::Link> links, const Span& span);

  // bind_pipe.cpp
  Relation pipe(const ast::Pipe& pipe, const Span& span);
  class PipeBinder;

  // bind_subquery.cpp
  NodePtr join_subqueries(PlanPtr& plan, const NodePtr& expression, JoinedSubqueries& joined, bool is_negated = false);
  NodePtr join_subquery(PlanPtr& plan, const Node& subquery, JoinType type, bool is_negated);
  [[nodiscard]] bool needs_join(const Node& expression) const;
  [[nodiscard]] const PendingSubquery* pending(const Node& node) const;

  Binder binder_;
  PlanContext plans_;
  OuterScope* outer_ = nullptr;
  /// Those in reach, the innermost last.
  std::deque<CommonQuery> common_queries_;
  /// Those before this one are out of reach, as they are within a view.
  std::size_t first_common_query_ = 0;
  /// The tables of the recursions whose steps are being bound.
  std::vector<Index> open_recursions_;
  /// The subqueries, by their common tables. Those with arguments become joins.
  std::map<Index, PendingSubquery> pending_;
  std::vector<ObjectName> open_views_;
  int depth_ = 0;
  std::size_t expanded_bytes_ = 0;
  bool reads_files_ = false;
};

/// Adds a SELECT's clauses after FROM to its rows, and then the keys of an ORDER BY, which may read what the SELECT
/// does.
void bind_select(QueryBinder& query, Relation& rows, const ast::Select& select, const ast::Organization& clauses);

/// The call of an aggregate or a window function over a window.
Bound bind_window(Binder& binder, const Bound& plain, const ast::Window& window, const Binder::BindPart& bind);

/// `SELECT *`.
const ast::Select& select_everything();

}  // namespace iskra::inline bind
