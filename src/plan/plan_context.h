#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/query_context.h"
#include "plan/plan.h"

namespace iskra::inline plan {

/// What the plans of one statement share: their columns' ids, their common tables, and a way to make calls.
class PlanContext {
 public:
  /// Binds a call of a built-in function.
  using MakeCall = std::function<NodePtr(std::string_view function, const std::vector<NodePtr>& arguments)>;

  PlanContext(QueryContext& query, MakeCall make_call) : query_(query), make_call_(std::move(make_call)) {}

  [[nodiscard]] QueryContext& query() const { return query_; }

  NodePtr new_column(Field field) { return make_column(next_column_++, std::move(field)); }
  NodePtr new_column_like(const NodePtr& value) { return new_column({value->name, value->type}); }
  Columns new_columns_like(std::span<const NodePtr> values);
  /// The id of the next new column.
  [[nodiscard]] ColumnId next_column() const { return next_column_; }
  /// A column that holds the value: itself, or one that a new assignment computes.
  NodePtr column_for(const NodePtr& value, std::vector<Assignment>& assignments);

  [[nodiscard]] NodePtr call(std::string_view function, const std::vector<NodePtr>& arguments) const {
    return make_call_(function, arguments);
  }
  /// One or more conditions joined by "and" or "or", in a tree that is shallow.
  [[nodiscard]] NodePtr connect(std::string_view connective, std::span<const NodePtr> conditions) const;

  /// The same query with new columns. `renamed` replaces any that it reads but does not define.
  Query copy(const Query& query, Substitution renamed = {});

  Index add_common_table(Query query);
  /// Reads a common table into new columns.
  Query scan_common_table(Index table);
  /// Makes a plan a common table, which is given, and puts a scan of it with the same columns in its place.
  Index share(PlanPtr& plan);

  /// Queries that run at most once, however often they are read: WITH queries, subqueries without outer references,
  /// and what the rules share. That of a Recursion has only its columns.
  std::vector<Query> common_tables;

 private:
  QueryContext& query_;
  MakeCall make_call_;
  ColumnId next_column_ = 0;
};

/// Calls `look` for each place where a plan reads a common table, by a scan or as a subquery.
void for_each_common_table(const Plan& plan, const std::function<void(Index table)>& look);
/// The common tables that a plan needs, each after those that it needs itself.
std::vector<Index> common_tables_of(const Plan& plan, std::span<const Query> common_tables);

}  // namespace iskra::inline plan
