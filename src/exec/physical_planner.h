// From a logical plan to pipelines.
//
// The planner runs each operator that needs all of its input as soon as it has that input's pipelines. So it plans the
// left input of a join knowing the keys of the right one, and takes the value of a subquery as a constant.
#pragma once

#include <map>

#include "exec/execution.h"
#include "exec/fragment.h"
#include "exec/operators/hash_aggregate.h"
#include "exec/operators/sorted_run.h"
#include "plan/plan_context.h"

namespace iskra::inline exec {

/// The common tables of a statement, each run when it is first read.
class CommonTables {
 public:
  CommonTables(const std::vector<Query>& queries, Execution& execution) : queries_(queries), execution_(execution) {}

  const Batch& rows(Index table);
  /// Gives a recursion's table the rows of a round, and forgets the tables that have read those of the round before.
  void set_round(Index table, Batch rows);

 private:
  const std::vector<Query>& queries_;
  Execution& execution_;
  std::map<Index, Batch> rows_;
};

/// Plans one query, once. All that it is given must outlive the pipelines.
class PhysicalPlanner {
 public:
  PhysicalPlanner(CommonTables& common_tables, Execution& execution)
      : common_tables_(common_tables), execution_(execution) {}

  Pipelines pipelines(const Query& query);
  /// All rows in one batch.
  Batch collect(const Query& query);

 private:
  using FragmentPtr = std::unique_ptr<Fragment>;

  // physical_planner.cpp
  FragmentPtr plan_output(const Query& query, Columns& output);
  /// The rows need not pass the filters, but those that do not may be dropped.
  FragmentPtr plan(const Plan& plan, const RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Scan& scan, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::RangeScan& range, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::CommonScan& scan, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Project& project, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Filter& filter, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Generate& generate, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Aggregate& aggregate, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Window& window, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Sort& sort, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Limit& limit, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Union& all, RuntimeFilters& filters);
  FragmentPtr add(const Plan& plan, const logical::Recursion& recursion, RuntimeFilters& filters);
  // plan_join.cpp
  FragmentPtr add(const Plan& plan, const logical::Join& join, RuntimeFilters& filters);
  class JoinPlanner;

  /// Counts an operator's reads of columns, or takes them back once they are planned.
  void count_reads(const NodePtr& operand, int change);
  void release(const Plan& plan);
  /// Those of the columns that an operator still has to read.
  [[nodiscard]] Columns live(const Columns& columns) const;

  /// The expression over variables, with the values of its subqueries.
  NodePtr resolve(const NodePtr& expression, const std::function<Index(const NodePtr& column)>& position);
  Program compile(const NodePtr& expression, const Layout& layout);
  /// A column of the fragment that holds the value.
  NodePtr compute(Fragment& fragment, const NodePtr& value);
  Batch collect(Fragment& fragment, const Columns& columns, OperatorProfile* profile);
  FragmentPtr read(const Plan& plan, Pipeline pipeline, const Columns& columns);
  FragmentPtr read(const Plan& plan, const Batch& batch, const Columns& columns);
  FragmentPtr read(const Plan& plan, Splits splits, const Columns& columns);
  static FragmentPtr no_rows(const Plan& plan);
  OperatorProfile* profile_of(const Plan& plan);

  CommonTables& common_tables_;
  Execution& execution_;
  Query query_;
  /// The conditions of the filter right above a scan.
  std::unordered_map<const Plan*, const Conditions*> scan_conditions_;
  std::unordered_map<ColumnId, std::int64_t> unplanned_reads_;
  /// The planner's own columns count down, so that they meet none of the plan's.
  ColumnId last_column_ = 0;
};

/// Takes those filters out of the list that pass a test.
RuntimeFilters take_filters(RuntimeFilters& filters, const std::function<bool(const NodePtr& column)>& test);

}  // namespace iskra::inline exec
