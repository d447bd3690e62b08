#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "vector/batch.h"

namespace iskra::inline io {

/// A stretch of a table's rows, such as one file. Each call gives its next batch, or nothing at its end.
/// Threads can read different splits at the same time.
using Split = std::function<std::optional<Batch>()>;
/// In the order of the rows.
using Splits = std::vector<Split>;

}  // namespace iskra::inline io
