#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "session/session.h"

namespace iskra {

/// A table of each value that each part of an expression takes, with the variables of the lambdas around it.
/// The expression runs on the first row of `table`, where one is named. A part that fails shows its error.
std::unique_ptr<BatchStream> trace(Session& session, std::string_view expression, const std::string& table);

}  // namespace iskra
