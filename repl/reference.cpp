#include "reference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iskra/error.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/error.h"
#include "base/names.h"
#include "functions/builtins.h"
#include "io/screen_text.h"

namespace iskra {
namespace {

using Family = std::vector<const Function*>;

/// A function without an example only serves the binder.
std::map<std::string_view, Family> families() {
  std::map<std::string_view, Family> found;
  for (const Function& function : builtins().functions()) {
    if (!function.examples.empty()) found[function.family].push_back(&function);
  }
  for (auto& [name, family] : found) std::ranges::sort(family, {}, &Function::name);
  return found;
}

std::string signature_of(const Function& function) {
  const bool is_operator = function.name.front() < 'a' || function.name.front() > 'z';
  if (is_operator) return function.name;
  return fmt::format("{}({})", function.name, function.parameter_list.value_or("..."));
}

std::string examples_of(const Function& function, std::string_view margin) {
  std::string text;
  for (const Function::Example& example : function.examples) {
    append_printable(text += margin, fmt::format("{}  -- {}", example.expression, example.result));
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string aliases_of(const Function& function) {
  return function.aliases.empty() ? "" : fmt::format(" Also named `{}`.", fmt::join(function.aliases, "`, `"));
}

}  // namespace

std::string function_help(std::string_view name) {
  const std::string wanted = ascii_lower(name);
  std::string text;
  if (const Function* function = builtins().find(wanted)) {
    text = fmt::format("{}\n  {}{}\n{}", signature_of(*function), function->description, aliases_of(*function),
                       examples_of(*function, "  > "));
  }
  std::vector<std::string_view> names;
  for (const auto& [family_name, family] : families()) {
    names.push_back(family_name);
    if (family_name != wanted) continue;
    text += fmt::format("{}The {} functions:\n", text.empty() ? "" : "\n", wanted);
    for (const Function* function : family) text += fmt::format("  {}\n", signature_of(*function));
  }
  if (!text.empty()) return text;
  if (is_unsupported_function(wanted)) {
    throw not_implemented(fmt::format("Spark's function `{}`", wanted));
  }
  throw Error("UNRESOLVED_ROUTINE", fmt::format("There is no built-in function `{}`.{} .help also lists a family: {}.",
                                                name, suggestion(name, builtins().names()), fmt::join(names, ", ")));
}

std::string function_reference() {
  std::vector<std::string> links;
  std::string sections;
  for (const auto& [name, family] : families()) {
    links.push_back(fmt::format("[{0}](#{0}-functions)", name));
    sections += fmt::format("\n## {}{} functions\n", ascii_upper(name.substr(0, 1)), name.substr(1));
    for (const Function* function : family) {
      sections += fmt::format("\n### `{}`\n\n{}{}\n\n```\n{}```\n", signature_of(*function), function->description,
                              aliases_of(*function), examples_of(*function, ""));
    }
  }
  return fmt::format(
      "# Functions\n\n"
      "`iskra reference` prints this page from the functions' declarations, and a test runs every example.\n"
      "In the REPL, `.help NAME` shows one entry. In a signature, `x?` may be left out, `x = 1` has a default, and\n"
      "`x...` repeats.\n\n{}\n{}",
      fmt::join(links, " ·\n"), sections);
}

}  // namespace iskra
