// The error for what Spark does and iskra does not.
#pragma once

#include <iskra/error.h>

#include <string>
#include <string_view>
#include <utility>

namespace iskra::inline base {

/// No test passes with this condition, and no `try_` function hides it.
inline constexpr std::string_view not_implemented_condition = "UNSUPPORTED_FEATURE.NOT_IMPLEMENTED";

/// `what` ends the sentence "iskra does not support ...". `advice` is whole sentences, or empty.
inline Error not_implemented(std::string_view what, Span span = {}, std::string_view advice = {}) {
  std::string message = "iskra does not support " + std::string(what) + ".";
  if (!advice.empty()) message.append(advice.starts_with(' ') ? "" : " ").append(advice);
  return {not_implemented_condition, message, std::move(span)};
}

}  // namespace iskra::inline base
