#pragma once

#include "plan/plan_context.h"

namespace iskra::inline bind {

/// A column by which rows are grouped or told apart. Equal values all get one form in it, and collated
/// strings their keys.
NodePtr group_key(const NodePtr& value, PlanContext& context, std::vector<Assignment>& assignments);

/// A key does not show how a collated string was written. This call gives the first value in each group.
Assignment first_in_group(const NodePtr& column, PlanContext& context);

}  // namespace iskra::inline bind
