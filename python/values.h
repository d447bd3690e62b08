// Python's values to and from SQL's.
#pragma once

#include <iskra/iskra.h>
#include <nanobind/nanobind.h>

namespace iskra::python {

/// `wanted` is the type of the column, if that is known. It tells a map from a struct, and a struct from an array.
Value to_value(nanobind::handle object, const Type& wanted = {});
NamedValues to_named_values(const nanobind::dict& objects);

nanobind::object to_object(const Value& value);

}  // namespace iskra::python
