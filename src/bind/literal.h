#pragma once

#include "eval/binding.h"
#include "eval/run.h"
#include "syntax/expression.h"

namespace iskra {

/// A literal's constant and Spark's name for it. The binder adds the span to their errors.
Bound bind_literal(const ast::Literal& literal, const Settings& settings, Run& run);
Bound bind_literal(const ast::IntervalLiteral& literal);

}  // namespace iskra
