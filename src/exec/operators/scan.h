// The sources that read no other operator.
#pragma once

#include "exec/pipeline.h"
#include "plan/plan.h"

namespace iskra::inline exec {

/// Some columns of a batch.
Batch select_columns(const Batch& batch, std::span<const Index> positions);

/// The parts of a scan's columns that a query reads.
ScanRequest request_for(const logical::Scan& scan, const Query& query);

/// Only a table in files heeds the request.
Pipeline scan_table(const logical::Scan& scan, ScanRequest request, QueryContext& context);
Pipeline scan_range(const logical::RangeScan& range);

}  // namespace iskra::inline exec
