#pragma once

#include "arguments.h"

namespace iskra {

/// Runs `iskra test`, and tells whether all went well.
bool run_tests(const TestArguments& arguments, const Options& options);

}  // namespace iskra
