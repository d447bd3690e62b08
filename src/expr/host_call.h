#pragma once

#include "expr/node.h"

namespace iskra::inline expr {

/// Marks a call of the host's function. One that is not declared pure stays where it is written, but is not taken to
/// be random, so it may stand in an aggregate.
struct HostCall : Operation {};

}  // namespace iskra::inline expr
