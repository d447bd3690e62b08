// The two ways to sort by a comparator lambda.
#pragma once

#include <optional>
#include <span>

#include "column/segments.h"
#include "eval/call.h"

namespace iskra {

/// What a comparator comes to when no element and no key is NULL.
struct SortKey {
  /// A lambda of one element.
  NodePtr key;
  bool descending = false;
  /// The comparator subtracts the keys, so it is an order only while that cannot overflow.
  bool subtracts = false;
};

/// The key by which a comparator provably sorts, if there is one.
std::optional<SortKey> find_sort_key(const Node& comparator);

/// The elements in order within each row, found by calling the comparator. It may return anything.
std::span<const Index> order_by_calls(Call& call, const Flattened& lists, const Node& comparator);

}  // namespace iskra
