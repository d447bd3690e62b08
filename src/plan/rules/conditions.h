// What the rules can conclude from conditions.
#pragma once

#include "plan/plan_context.h"

namespace iskra::inline plan {

/// The same conditions, split at each AND, and with what all branches of an OR share taken out of it.
Conditions normalize(const Conditions& conditions, const PlanContext& context);

/// Whether the condition cannot be true where all of these columns are NULL.
bool rejects_nulls(const NodePtr& condition, const ColumnSet& columns);

/// A weaker condition that reads only these columns and cannot fail, from the branches of an OR. Null if there is none.
NodePtr implied_condition(const NodePtr& condition, const ColumnSet& columns, const PlanContext& context);

/// The condition, but true in the rows where it fails. It may see rows that the condition itself must not.
NodePtr true_on_failure(const NodePtr& condition);

}  // namespace iskra::inline plan
