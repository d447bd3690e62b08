#pragma once

#include "exec/sink.h"

namespace iskra::inline exec {

/// All rows of the pipelines in one batch, which has an owner.
Batch collect(Pipelines input, const Schema& columns, Execution& execution, OperatorProfile* profile);

}  // namespace iskra::inline exec
