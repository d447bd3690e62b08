#pragma once

#include "expr/binding.h"

namespace iskra::inline functions {

/// The node that casts a value, or the value itself if it has the type. Throws where the types allow no cast.
NodePtr make_cast(const NodePtr& value, const Type& type, CastStyle style, const Settings& settings, const Span& span);

/// The value's bits as another type with the same storage, such as a DATE's days as an INT.
NodePtr retype(const NodePtr& value, const Type& type);

}  // namespace iskra::inline functions
