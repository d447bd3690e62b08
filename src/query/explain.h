#pragma once

#include <string>
#include <vector>

#include "query/plan.h"

namespace iskra {

class TimeZone;

/// A plan's steps in the order in which they run, each with its bound tree as the evaluator gets it.
std::vector<std::string> explain_plan(const Plan& plan, const TimeZone& zone, Run& run);

}  // namespace iskra
