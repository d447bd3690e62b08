#pragma once

#include "expr/scalar.h"
#include "vector/variant_cells.h"

namespace iskra::inline functions {

/// The overload of `make_body(builder)`, a body for `scalar`, with a builder that the rows of a batch share. Bodies
/// read a VARIANT as a `Cell`, and give one as a `std::string_view`.
template <class MakeBody>
Overload with_variant_builder(MakeBody make_body, const Type& result = Kind::variant) {
  const auto kernel = [make_body](Call& call) {
    VariantBuilder builder(call.arena());
    return scalar(make_body(builder)).kernel(call);
  };
  Arena unused;
  VariantBuilder builder(unused);
  return {.parameters = scalar(make_body(builder)).parameters, .result = result, .kernel = kernel};
}

/// Makes a VARIANT of its argument.
Overload variant_maker();

}  // namespace iskra::inline functions
