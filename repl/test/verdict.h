#pragma once

#include <optional>
#include <string>

#include "test/golden.h"

namespace iskra {

/// How an answer differs from the recorded one, or nothing where it passes.
///
/// Types and values must be equal, but for a double's last digits in a query with a transcendental or statistical
/// function. Conditions are compared up to the first dot, and `ANY` and `_LEGACY_*` match any error.
/// What iskra does not implement never passes.
std::optional<std::string> find_fault(const TestCase& recorded, const Answer& actual, bool compares_names);

}  // namespace iskra
