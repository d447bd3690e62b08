// The arithmetic operators on dates, timestamps and intervals.
#pragma once

#include "functions/math/arithmetic.h"

namespace iskra::inline functions {

/// Null unless the call moves a date or timestamp, subtracts two, or scales an interval.
NodePtr bind_datetime_operator(Binding& binding, Operator operation);

/// For two intervals of one type.
NodePtr bind_interval_pair(Binding& binding, Operator operation);
NodePtr bind_interval_negation(Binding& binding, bool absolute);
/// For an interval and a number.
NodePtr bind_interval_scaling(Binding& binding, Operator operation);

/// The sum or the difference where an operand is a TIME, or null where there is none for the types.
NodePtr bind_time_operator(Binding& binding, bool subtracts);

}  // namespace iskra::inline functions
