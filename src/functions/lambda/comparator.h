// The two ways to sort by a comparator lambda.
#pragma once

#include <optional>
#include <span>

#include "expr/call.h"
#include "vector/segments.h"

namespace iskra::inline functions {

/// What a comparator comes to when no element and no key is NULL.
struct ComparatorKey {
  /// A lambda of one element.
  NodePtr key;
  bool descending = false;
  /// The comparator subtracts the keys, so it is an order only while that cannot overflow.
  bool subtracts = false;
};

/// The key by which a comparator provably sorts, if there is one.
std::optional<ComparatorKey> find_sort_key(const Node& comparator);

/// The elements in order within each row, found by calling the comparator. It may return anything.
std::span<const Index> order_by_calls(Call& call, const Flattened& lists, const Node& comparator);

}  // namespace iskra::inline functions
