#pragma once

#include "arguments.h"

namespace iskra {

/// Runs `iskra test`, and tells whether all went well.
bool run_tests(const Arguments& arguments);

}  // namespace iskra
