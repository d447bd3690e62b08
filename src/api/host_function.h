#pragma once

#include <iskra/function.h>

#include <memory>
#include <string_view>

#include "expr/function.h"

namespace iskra {

/// The declaration through which the binder calls a function of the host program.
std::shared_ptr<const Function> declare_host_function(std::string_view name, HostFunction function);

}  // namespace iskra
