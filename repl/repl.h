#pragma once

#include "shell.h"

namespace iskra {

/// Reads statements from the terminal and runs them, until Ctrl-D or `.quit`.
void run_repl(Shell& shell);

}  // namespace iskra
