// Common subexpressions.
#pragma once

#include <span>

#include "expr/node.h"

namespace iskra::inline expr {

/// Wraps each subtree that stands twice in one scope of these trees, which are hoisted already, in a Shared node.
/// Gives the number of the row's shared values. The first `reserved` of them are a set's members.
Index share_subtrees(std::span<NodePtr> trees, Index reserved);

}  // namespace iskra::inline expr
