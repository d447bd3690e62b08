// The sources that read no other operator.
#pragma once

#include "exec/pipeline.h"
#include "plan/plan.h"

namespace iskra::inline exec {

/// Some columns of a batch.
Batch select_columns(const Batch& batch, std::span<const Index> positions);

Pipeline scan_table(const logical::Scan& scan, QueryContext& context);
Pipeline scan_range(const logical::RangeScan& range);

}  // namespace iskra::inline exec
