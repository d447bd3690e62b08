// Values on their way into a table's column or a variable.
#pragma once

#include <string_view>

#include "bind/binder.h"
#include "plan/plan_context.h"
#include "types/transform.h"

namespace iskra::inline bind {

/// Whether ANSI's rules let a column of type `to` store a value of type `from`.
bool can_store(const Type& from, const Type& to);

/// Casts a value by ANSI's rules, pads it for a CHAR, and fails it where it is too long for a CHAR or VARCHAR.
NodePtr assign(Binder& binder, const NodePtr& value, const Type& type, const Span& span);

/// Makes each comparison of a table's CHAR column with a constant, or another such column, ignore the padding.
void pad_comparisons(Binder& binder, Query& query, PlanContext& plans);

}  // namespace iskra::inline bind
