// The rewrites of a plan, a file each, in the order in which `optimize` applies them.
#pragma once

#include "plan/estimator.h"
#include "plan/plan_context.h"

namespace iskra::inline plan {

/// Puts each WITH query in the place of its scans, unless several read it and it is costly.
void inline_common_tables(Query& query, PlanContext& context);

/// Has `input_file_name()` read the scan of files below it.
PlanPtr resolve_input_files(const PlanPtr& plan, PlanContext& context);

/// Turns each join whose right input reads the left row into one that does not.
PlanPtr unnest_subqueries(const PlanPtr& plan, PlanContext& context);

/// Turns the join of each NOT IN into three plain mark joins.
PlanPtr lower_membership(const PlanPtr& plan, PlanContext& context);

/// Reads a column itself in the place of a copy of it.
Query remove_aliases(const Query& query);

/// Filters as early as Spark would, and makes conditions over both inputs of a join its own.
PlanPtr push_filters(const PlanPtr& plan, PlanContext& context);

/// A common table with only the rows that some of its scans in these plans keep.
PlanPtr filter_common_table(Index table, std::span<const PlanPtr> readers, PlanContext& context);

/// Drops each sort whose order is lost on the aggregates after it.
PlanPtr drop_sorts(const PlanPtr& plan);

/// Orders inner joins by their estimated cost, and lets the smaller input of each join be the one that is held.
PlanPtr order_joins(const PlanPtr& plan, Estimator& estimator);

/// Drops the columns, calls and windows that nothing reads, in the query and in its common tables.
void prune_columns(Query& query, PlanContext& context);

/// Computes before `explode` what reads a long value of its input row alone, and would be repeated for each element.
PlanPtr compute_before_generators(const PlanPtr& plan, PlanContext& context);

/// Computes each column only when it is first needed, and in the one expression that reads it.
PlanPtr place_projections(const Query& query);

/// Tells a sort, a DISTINCT or a recursion how many of its rows a LIMIT reads.
PlanPtr push_limits(const PlanPtr& plan);

}  // namespace iskra::inline plan
