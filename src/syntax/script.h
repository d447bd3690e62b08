// Scripts: statements separated by `;`. Nothing here parses, so a faulty statement does not hide the next one.
#pragma once

#include <string_view>
#include <vector>

namespace iskra {

/// The statements, as views into `script` from their first token to their last: without the `;` and the comments
/// around them. Empty ones are left out. An unclosed quote or comment takes the rest of the script.
std::vector<std::string_view> split_script(std::string_view script);

/// How a text ends, which tells a REPL whether to read another line.
enum class Ending : unsigned char {
  empty,       // nothing but white space and comments
  terminated,  // with a `;`
  expression,  // without one, but its last statement is a whole bare expression
  open,        // inside a quote, a comment or a statement
};

Ending ending_of(std::string_view script);

}  // namespace iskra
