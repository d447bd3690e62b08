#pragma once

#include "exec/pipeline.h"

namespace iskra::inline exec {

/// Makes a row of each struct in the arrays of the input's last column. It has the other columns, and then these
/// fields. With `outer`, an empty or NULL array gives one row of NULLs.
MakeCursor generate(std::vector<Index> fields, bool outer);

}  // namespace iskra::inline exec
