#pragma once

#include "column/batch.h"
#include "io/print.h"

namespace iskra {

/// Gives the bytes of a Parquet file to the sink.
void write_parquet(BatchStream& rows, const TextSink& sink);

}  // namespace iskra
