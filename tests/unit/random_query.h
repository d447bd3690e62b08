#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace iskra::testing {

/// Makes the views that random queries read. `big` is large enough for its joins to be ordered by their cost.
extern const std::string_view random_tables;

/// A query of joins, subqueries, groups and set operators whose rows are fixed but for their order. None of its
/// expressions can fail. `pick(n)` gives a number below n.
std::string random_query(const std::function<std::size_t(std::size_t)>& pick);

}  // namespace iskra::testing
