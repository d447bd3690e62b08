// Python's values to and from SQL's.
#pragma once

#include <iskra/iskra.h>
#include <nanobind/nanobind.h>

#include <string>

namespace iskra::python {

struct Conversion {
  /// The zone of a `datetime` that has none, where a TIMESTAMP is wanted.
  std::string time_zone;
  /// Whether an `int` that fits is an INT, and not a BIGINT.
  bool integers_as_literals = false;
};

/// `wanted` says what a dict or a tuple is. The NULL type leaves it to the object.
Value to_value(nanobind::handle object, const Type& wanted, const Conversion& rules);
NamedValues to_named_values(const nanobind::dict& objects, const Conversion& rules);

nanobind::object to_object(const Value& value);

}  // namespace iskra::python
