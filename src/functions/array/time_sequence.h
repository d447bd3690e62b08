#pragma once

#include "eval/binding.h"

namespace iskra {

/// `sequence` over dates or timestamps.
NodePtr bind_time_sequence(Binding& binding);

}  // namespace iskra
