// The schema and option arguments of the CSV and JSON functions.
#pragma once

#include <string>

#include "expr/function.h"
#include "formats/options.h"

namespace iskra::inline functions {

/// Takes the map of options at this position out of the call, if there is one. The column's name shows only the
/// first argument.
FormatOptions take_options(Binding& binding, std::size_t argument, void (*check)(const FormatOptions&));

/// Takes a schema out of the call: `a INT, b STRING`, a type, or Spark's JSON form of one.
Type take_schema(Binding& binding, std::size_t argument);

/// These functions take no other type for a text.
void expect_text(const Binding& binding, std::size_t argument);

/// The text whose schema is to be inferred, which must be a constant.
std::string take_sample(Binding& binding);

/// Whether a malformed record is an error. A function cannot drop its row, so DROPMALFORMED is refused.
bool fails_fast(const Binding& binding, const FormatOptions& options);

/// Applies an overload that spells out its first argument, once the memory limit is known to have room for that.
NodePtr apply_writer(Binding& binding, Overload overload);

}  // namespace iskra::inline functions
