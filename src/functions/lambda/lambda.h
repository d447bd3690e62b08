// What the higher-order functions share.
#pragma once

#include "expr/elements.h"
#include "expr/function.h"

namespace iskra::inline functions {

/// Binds a lambda that must give a BOOLEAN.
inline void bind_predicate(Binding& binding, std::size_t argument, std::span<const Type> variables) {
  if (binding.bind_lambda(argument, variables).is(Kind::null)) binding.cast_argument(argument, Kind::boolean);
  if (!binding.type(argument).is(Kind::boolean)) binding.refuse_type(argument, "a lambda that gives a BOOLEAN");
}

/// Computes the call's last argument, a lambda, for every element. An element's failure fails its row.
inline Vector map_elements(Call& call, Segments segments, std::span<const Vector> variables) {
  Elements elements(call, segments, variables);
  Vector result = elements.evaluate(call.last_argument());
  elements.lift_failures();
  return result;
}

}  // namespace iskra::inline functions
