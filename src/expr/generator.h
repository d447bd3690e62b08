#pragma once

#include "expr/binding.h"

namespace iskra::inline expr {

/// The call of a generator whose output rows are the structs in the arrays of `rows`.
NodePtr make_generator(const Binding& binding, NodePtr rows, bool outer = false);

}  // namespace iskra::inline expr
