#pragma once

#include "eval/binding.h"

namespace iskra {

/// The node that casts a value, or the value itself if it has the type. Throws where the types allow no cast.
NodePtr make_cast(const NodePtr& value, const Type& type, CastStyle style, const Settings& settings, const Span& span);

}  // namespace iskra
