#include "bind/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "syntax/parse.h"

namespace iskra::inline bind {
namespace {

Parameter read_parameter(std::string_view text) {
  const std::size_t equals = text.find(" = ");
  if (equals != std::string_view::npos) {
    return {.name = text.substr(0, equals), .fallback_text = text.substr(equals + 3), .optional = true};
  }
  const bool repeats = text.ends_with("...");
  return {
      .name = text.substr(0, text.find_first_of("?.")), .optional = repeats || text.ends_with('?'), .repeats = repeats};
}

}  // namespace

std::vector<Parameter> read_parameters(std::string_view list) {
  std::vector<Parameter> parameters;
  std::size_t start = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '\'') quoted = !quoted;
    if (!quoted) depth += static_cast<int>(list[i] == '(') - static_cast<int>(list[i] == ')');
    if (quoted || depth > 0 || list[i] != ',') continue;
    parameters.push_back(read_parameter(list.substr(start, i - start)));
    start = i + 2;
  }
  if (start < list.size()) parameters.push_back(read_parameter(list.substr(start)));
  return parameters;
}

std::vector<ast::ExpressionPtr> remaining_arguments(std::string_view function, const std::vector<Parameter>& parameters,
                                                    std::size_t given, const std::vector<ast::NamedArgument>& named) {
  if (named.empty() && given >= parameters.size()) return {};
  std::vector<ast::ExpressionPtr> rest(parameters.size() - std::min(given, parameters.size()));
  for (const ast::NamedArgument& argument : named) {
    const auto is_meant = [&](const Parameter& parameter) { return same_name(parameter.name, argument.name); };
    const auto position = static_cast<std::size_t>(std::ranges::find_if(parameters, is_meant) - parameters.begin());
    if (position == parameters.size()) {
      std::vector<std::string> names(parameters.size());
      std::ranges::transform(parameters, names.begin(), &Parameter::name);
      throw Error("UNRECOGNIZED_PARAMETER_NAME", fmt::format("`{}` has no parameter `{}`.{}", function, argument.name,
                                                             suggestion(argument.name, names)));
    }
    if (position < given || rest[position - given]) {
      throw Error("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT",
                  fmt::format("The parameter `{}` of `{}` is given twice.", argument.name, function));
    }
    rest[position - given] = argument.value;
  }
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const Parameter& parameter = parameters[given + i];
    if (!rest[i])
      rest[i] = parameter.fallback_text.empty() ? parameter.fallback : parse_expression(parameter.fallback_text);
    if (rest[i]) continue;
    const bool leaves_gap = std::any_of(rest.begin() + static_cast<std::ptrdiff_t>(i), rest.end(), std::identity());
    if (leaves_gap || (!named.empty() && !parameter.optional)) {
      throw Error("REQUIRED_PARAMETER_NOT_FOUND",
                  fmt::format("`{}` needs its parameter `{}`.", function, parameter.name));
    }
    rest.resize(i);
  }
  return rest;
}

}  // namespace iskra::inline bind
