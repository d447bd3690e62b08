#pragma once

#include "expr/node.h"

namespace iskra::inline functions {

/// The same value, but NULL in the rows where it or any part of it fails.
NodePtr null_on_failure(const NodePtr& value);

}  // namespace iskra::inline functions
