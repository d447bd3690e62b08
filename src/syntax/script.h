// Scripts: statements separated by `;`. Nothing here parses, so a faulty statement does not hide the next one.
#pragma once

#include <string_view>
#include <vector>

namespace iskra::inline syntax {

struct FirstStatement {
  /// From its first token to its last: without the `;` and the comments around it. It may be empty.
  std::string_view text;
  /// What follows the `;`.
  std::string_view rest;
  bool terminated = false;
};

/// Reads no further than the first `;`. An unclosed quote or comment takes the rest of the script.
FirstStatement first_statement(std::string_view script);

/// The script from its first token on.
std::string_view from_first_token(std::string_view script);

/// The text of each statement that is not empty.
std::vector<std::string_view> split_script(std::string_view script);

/// The spelling of each token, so without white space and comments.
std::vector<std::string_view> token_texts(std::string_view text);

/// How a text ends, which tells a REPL whether to read another line.
enum class Ending : unsigned char {
  empty,       // nothing but white space and comments
  terminated,  // with a `;`
  expression,  // without one, but its last statement is a whole bare expression
  open,        // inside a quote, a comment or a statement
};

Ending ending_of(std::string_view script);

}  // namespace iskra::inline syntax
