#pragma once

#include "base/query_context.h"
#include "expr/node.h"

namespace iskra::inline bind {

/// NULL for a call that a constant NULL argument decides, as in Spark, even if another argument would fail.
NodePtr propagate_null(NodePtr node);

/// The constant that a call of constants gives. One that fails or is large stays a call, for the rows that reach it.
NodePtr fold_constants(NodePtr node, QueryContext& context);

}  // namespace iskra::inline bind
