#pragma once

#include <functional>
#include <vector>

#include "syntax/query.h"

namespace iskra::inline bind {

/// Positions among the keys of a GROUP BY.
using GroupingSet = std::vector<std::size_t>;

/// The sets that a GROUP BY's elements stand for together. `add_key` binds a key and gives its position.
std::vector<GroupingSet> grouping_sets(std::span<const ast::GroupingElement> elements,
                                       const std::function<std::size_t(const ast::Expression&)>& add_key);

}  // namespace iskra::inline bind
