#pragma once

#include "exec/operators/sorted_run.h"
#include "exec/sink.h"

namespace iskra::inline exec {

/// ORDER BY, which is stable. Gives the table's first `carried` columns.
Splits sort(const Batch& table, std::size_t carried, const std::vector<PlacedKey>& keys, Execution& execution,
            OperatorProfile* profile);

/// The rows that a sort would put first, and few others. Those that tie keep their order.
Batch top_rows(Pipelines input, const Schema& columns, const std::vector<PlacedKey>& keys, Index wanted,
               Execution& execution, OperatorProfile* profile);

}  // namespace iskra::inline exec
