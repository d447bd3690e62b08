#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plan/plan_context.h"
#include "types/time_zone.h"

namespace iskra::inline plan {

/// A line for each operator, above its inputs, and then for each common table. With `shows_trees`, each expression
/// follows as the evaluator gets it. `annotate` gives what else is known of an operator.
std::vector<std::string> explain(const Query& query, const PlanContext& context, const TimeZone& zone, bool shows_trees,
                                 const std::function<std::string(const PlanPtr&)>& annotate = {});

}  // namespace iskra::inline plan
