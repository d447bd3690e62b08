#pragma once

#include <iskra/error.h>

#include <string_view>

namespace iskra::inline base {

/// A compiled pattern, path or format is many times the size of its text, and lies outside the memory budget.
inline void check_pattern_size(std::string_view pattern) {
  if (pattern.size() > std::size_t{1} << 20) {
    throw Error("LIMIT_EXCEEDED.PATTERN", "A pattern, a path or a format has at most 1 MiB.");
  }
}

}  // namespace iskra::inline base
