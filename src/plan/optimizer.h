#pragma once

#include "plan/plan_context.h"

namespace iskra::inline plan {

/// Makes a query and its common tables ready to run. They then compute no more than Spark would, and no sooner.
/// Some rules decide which errors a query reaches, so they always run. Those that only speed up joins need
/// `tunes_joins`; tests compare the two.
void optimize(Query& query, PlanContext& context, bool tunes_joins);

}  // namespace iskra::inline plan
