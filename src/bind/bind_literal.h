#pragma once

#include "base/query_context.h"
#include "expr/binding.h"
#include "syntax/expression.h"

namespace iskra::inline bind {

/// A literal's constant and Spark's name for it. The binder adds the span to their errors.
Bound bind_literal(const ast::Literal& literal, const Settings& settings, QueryContext& context);
Bound bind_literal(const ast::IntervalLiteral& literal);

}  // namespace iskra::inline bind
