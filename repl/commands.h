// The dot commands, such as `.tables`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace iskra {

class Shell;

/// Whether a line looks like a dot command. `.5` does not.
bool is_command(std::string_view line);
void run_command(Shell& shell, std::string_view line);

/// With their dots.
std::vector<std::string> command_names();

}  // namespace iskra
