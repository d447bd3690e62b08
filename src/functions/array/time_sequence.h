#pragma once

#include "expr/binding.h"

namespace iskra::inline functions {

/// `sequence` over dates or timestamps.
NodePtr bind_time_sequence(Binding& binding);

}  // namespace iskra::inline functions
