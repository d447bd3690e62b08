// Matches a call's arguments to a function's parameters.
#pragma once

#include <string_view>
#include <vector>

#include "syntax/expression.h"

namespace iskra::inline bind {

struct Parameter {
  std::string_view name;
  /// The default, as SQL text or as a tree.
  std::string_view fallback_text;
  ast::ExpressionPtr fallback;
  bool optional = false;
  bool repeats = false;
};

/// Reads the list of `Function::parameters`.
std::vector<Parameter> read_parameters(std::string_view list);

/// The arguments that follow `given` positional ones: named ones in their places, and defaults. It stops at the first
/// parameter that has neither.
std::vector<ast::ExpressionPtr> remaining_arguments(std::string_view function, const std::vector<Parameter>& parameters,
                                                    std::size_t given, const std::vector<ast::NamedArgument>& named);

}  // namespace iskra::inline bind
