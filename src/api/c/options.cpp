#include "api/c/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iskra/error.h>

#include <algorithm>
#include <span>

#include "base/names.h"
#include "types/number_text.h"

namespace iskra::c {
namespace {

/// The words name the values of T in order.
template <class T>
T one_of(std::string_view key, std::string_view value, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, value);
  if (found != words.end()) return static_cast<T>(found - words.begin());
  throw Error("INVALID_CONF_VALUE",
              fmt::format("`{}` is {}, not {}.", key, fmt::join(std::span(words), " or "), excerpt(value)));
}

template <class T>
T positive(std::string_view key, std::string_view value) {
  const auto number = parse_integer(value);
  if (number && *number > 0 && std::in_range<T>(*number)) return static_cast<T>(*number);
  throw Error("INVALID_CONF_VALUE", fmt::format("`{}` is a positive whole number, not {}.", key, excerpt(value)));
}

}  // namespace

std::chrono::duration<double> seconds_of(double seconds) {
  constexpr double most = 1e9;
  if (seconds > 0 && seconds < most) return std::chrono::duration<double>(seconds);
  throw Error("INVALID_CONF_VALUE", "A time limit is a positive number of seconds.");
}

void set_option(Options& options, std::string_view assignment) {
  const std::string_view key = assignment.substr(0, assignment.find('='));
  const std::string_view value = assignment.substr(std::min(key.size() + 1, assignment.size()));
  constexpr std::string_view variable = "var.";
  if (key == "mode") {
    options.mode = one_of<Mode>(key, value, {"standard", "ansi", "legacy"});
  } else if (key == "dialect") {
    options.dialect = one_of<Dialect>(key, value, {"spark", "databricks"});
  } else if (key == "time_zone") {
    options.time_zone = value;
  } else if (key == "threads") {
    options.threads = positive<int>(key, value);
  } else if (key == "memory_limit") {
    options.limits.memory = positive<std::size_t>(key, value);
  } else if (key == "timeout") {
    options.limits.timeout = seconds_of(parse_double(value).value_or(0));
  } else if (key == "allow_files" || key == "allow_writes") {
    (key == "allow_files" ? options.allow_files : options.allow_writes) = one_of<bool>(key, value, {"false", "true"});
  } else if (key.starts_with(variable)) {
    options.variables[std::string(key.substr(variable.size()))] = value;
  } else {
    throw Error("INVALID_CONF_VALUE", fmt::format("There is no option {}.", excerpt(key)));
  }
}

}  // namespace iskra::c
