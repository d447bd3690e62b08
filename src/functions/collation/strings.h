#pragma once

#include <span>
#include <string_view>

#include "expr/function.h"
#include "types/collation.h"

namespace iskra::inline functions {

/// A function that searches in a text, as it works under a collation.
struct SearchingFunction {
  std::string_view name;
  NodePtr (*bind)(Binding&, const Collation&);
};

std::span<const SearchingFunction> searching_functions();

}  // namespace iskra::inline functions
