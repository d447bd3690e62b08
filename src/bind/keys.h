#pragma once

#include "plan/plan_context.h"

namespace iskra::inline bind {

/// A column by which rows are grouped or told apart. Equal values all get one form in it.
NodePtr group_key(const NodePtr& value, PlanContext& context, std::vector<Assignment>& assignments);

}  // namespace iskra::inline bind
