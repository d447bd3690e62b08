#pragma once

#include "exec/execution.h"
#include "exec/pipeline.h"

namespace iskra::inline exec {

/// Gives the rows of the pipelines in order, as they are asked for. Helpers compute a few morsels ahead, and an error
/// there shows only when its row is reached. The batches have no owners.
Split stream(Pipelines pipelines, Execution& execution);

}  // namespace iskra::inline exec
