#pragma once

#include <string>
#include <vector>

#include "query/plan.h"
#include "types/time_zone.h"

namespace iskra::inline query {

/// A plan's steps in the order in which they run, each with its bound tree as the evaluator gets it.
std::vector<std::string> explain_plan(const Plan& plan, const TimeZone& zone, QueryContext& context);

}  // namespace iskra::inline query
