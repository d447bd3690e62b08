// Tells the partitions and row groups in which no row can meet a condition.
#pragma once

#include <functional>
#include <optional>

#include "base/query_context.h"
#include "expr/node.h"

namespace iskra::inline io {

/// For a variable, a vector of its least and its greatest value, where these are known.
using BoundsOf = std::function<std::optional<Vector>(Index variable)>;

/// False only where no values within the bounds make the condition true.
bool may_hold(const Node& condition, const BoundsOf& bounds);

/// The rows that a condition does not rule out. A variable of size 0 is unknown, and rules out nothing.
Mask possible_rows(const NodePtr& condition, std::span<const Vector> variables, Index rows, Arena& arena,
                   QueryContext& context);

}  // namespace iskra::inline io
