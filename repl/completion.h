#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "session/session.h"

namespace iskra {

struct Completions {
  /// The bytes before the cursor that a candidate replaces.
  std::size_t typed = 0;
  std::vector<std::string> candidates;
};

/// The commands, paths, functions, tables, columns and keywords that may end the line before the cursor.
Completions complete(const Session& session, std::string_view line);

}  // namespace iskra
