#pragma once

#include "io/split.h"
#include "plan/plan.h"

namespace iskra::inline exec {

/// OFFSET and LIMIT. It reads no further than it must.
Split limit(Split input, logical::Limit limit);

}  // namespace iskra::inline exec
