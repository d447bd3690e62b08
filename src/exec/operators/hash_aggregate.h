#pragma once

#include "exec/sink.h"

namespace iskra::inline exec {

/// An aggregate or a window call, and the positions of its arguments.
struct PlacedCall {
  NodePtr node;
  std::vector<Index> arguments;
};

/// GROUP BY and DISTINCT. The keys are the input's first columns. Gives the keys and then the calls, with the groups in
/// the order of their first rows.
Batch hash_aggregate(Pipelines input, const Schema& keys, std::vector<PlacedCall> calls, Execution& execution,
                     OperatorProfile* profile);

/// The first distinct rows. It reads no further than it must for `wanted` of them.
Batch first_distinct(const Split& input, const Schema& keys, Index wanted, QueryContext& context);

}  // namespace iskra::inline exec
