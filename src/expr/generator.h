#pragma once

#include "expr/binding.h"

namespace iskra::inline expr {

/// A generator's node has one argument, of the node's own type: an array of structs, each of which is an output row.
struct Generator : Operation {
  /// Whether an empty or NULL array gives one row of NULLs.
  bool outer = false;
};

NodePtr make_generator(const Binding& binding, NodePtr rows, bool outer = false);

}  // namespace iskra::inline expr
