// What to tell the user where the parser stops.
#pragma once

#include <iskra/error.h>

#include <span>
#include <string>
#include <vector>

#include "syntax/tokens.h"

namespace iskra::inline syntax {

/// Where the parser stopped, and the spellings of the tokens that it would have taken, if they are few.
struct ParseError {
  std::size_t position;
  std::vector<std::string> expected;
};

/// NOT_IMPLEMENTED where the obstacle is syntax that only Spark has; otherwise a syntax error.
Error syntax_error(const std::shared_ptr<const std::string>& source, std::span<Token* const> tokens,
                   const ParseError& error);

}  // namespace iskra::inline syntax
