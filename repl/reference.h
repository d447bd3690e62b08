// The built-in functions' own declarations, as text for people.
#pragma once

#include <string>
#include <string_view>

namespace iskra {

/// One function's description and examples, or the functions of a family.
std::string function_help(std::string_view name);

/// The Markdown page of all functions.
std::string function_reference();

}  // namespace iskra
