#pragma once

#include "exec/operators/hash_aggregate.h"
#include "exec/operators/sorted_run.h"

namespace iskra::inline exec {

struct Windowing {
  std::size_t carried = 0;
  std::vector<PlacedKey> partition;
  std::vector<PlacedKey> order;
  std::vector<PlacedCall> calls;
};

/// OVER. Gives the table's first `carried` columns and then the calls, sorted by partition and order.
Splits window(const Batch& table, const Windowing& windowing, Execution& execution, OperatorProfile* profile);

}  // namespace iskra::inline exec
