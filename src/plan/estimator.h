#pragma once

#include <span>
#include <unordered_map>

#include "base/query_context.h"
#include "plan/plan.h"

namespace iskra::inline plan {

/// Guesses the sizes of plans from their tables' statistics.
class Estimator {
 public:
  /// What is known of a join's key on one side.
  struct Key {
    /// Its distinct values, and those of the table's column that it comes from.
    double distinct;
    double domain;
    double table_rows;
  };

  /// Both must outlive the estimator.
  Estimator(const std::vector<Query>& common_tables, QueryContext& context)
      : common_tables_(common_tables), context_(context) {}

  double rows(const PlanPtr& plan);
  Key key(const PlanPtr& plan, const NodePtr& value);
  /// The share of all pairs of rows in which each of these pairs of keys is equal.
  static double selectivity(std::span<const std::pair<Key, Key>> equalities);
  /// The share of rows that pass a condition, by its shape alone.
  static double selectivity(const NodePtr& condition);

 private:
  double count(const PlanPtr& plan);
  double count_filtered(const PlanPtr& plan);
  double count_joined(const Plan& plan);
  Key column(const PlanPtr& plan, ColumnId id);

  const std::vector<Query>& common_tables_;
  QueryContext& context_;
  std::unordered_map<PlanPtr, double> rows_;
};

}  // namespace iskra::inline plan
