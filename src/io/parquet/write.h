#pragma once

#include "io/print.h"
#include "vector/batch.h"

namespace iskra::inline io {

/// Gives the bytes of a Parquet file to the sink.
void write_parquet(BatchStream& rows, const TextSink& sink);

}  // namespace iskra::inline io
