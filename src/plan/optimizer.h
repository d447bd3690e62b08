#pragma once

#include "plan/plan_context.h"

namespace iskra::inline plan {

/// Applies only the rules without which a query cannot run.
void lower(Query& query, PlanContext& context);

/// Lowers a query and its common tables, and then makes them compute no more than Spark would, and no sooner.
/// Some rules decide which errors a query reaches, so they always run. Those that only speed it up need `tunes`.
void optimize(Query& query, PlanContext& context, bool tunes);

}  // namespace iskra::inline plan
