#include "functions/math/arithmetic.h"

#include <algorithm>

#include "types/coercion.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

/// The DECIMAL for an integer beside one. A literal takes only the digits that it has.
Type decimal_operand(const Bound& operand) {
  const Node& node = *operand.node;
  if (!operand.is_literal || !node.type.is_integral() || node.type.is(Kind::int8)) return decimal_type_for(node.type);
  const std::int64_t value = node.type.is(Kind::int16)   ? node.constant().as<std::int16_t>()
                             : node.type.is(Kind::int32) ? node.constant().as<std::int32_t>()
                                                         : node.constant().as<std::int64_t>();
  return Type::decimal(digit_count(value), 0);
}

}  // namespace

void promote_strings(Binding& binding) {
  for (const std::size_t side : {0, 1}) {
    const Type other = binding.type(1 - side);
    if (!binding.type(side).is(Kind::string) || other.is_ansi_interval() || other.is(Kind::interval)) continue;
    if (binding.settings().is_legacy()) {
      binding.cast_argument(side, Kind::float64);
    } else if (const auto common = comparison_type(Kind::string, other, binding.mode())) {
      binding.cast_argument(0, *common);
      binding.cast_argument(1, *common);
    }
  }
}

void cast_both(Binding& binding, const Type& type) {
  binding.cast_argument(0, type);
  binding.cast_argument(1, type);
}

Type unify_operands(Binding& binding, Kind for_nulls) {
  promote_strings(binding);
  const Type left = binding.type(0);
  const Type right = binding.type(1);
  if (left.is_numeric() && right.is_numeric() && (left.is(Kind::decimal) || right.is(Kind::decimal))) {
    if (left.is_floating() || right.is_floating()) {
      cast_both(binding, Kind::float64);
    } else {
      for (const std::size_t side : {0, 1}) binding.cast_argument(side, decimal_operand(binding.arguments[side]));
    }
    return binding.type(0);
  }
  const auto common = tightest_common_type(left, right, binding.mode());
  if (!common) refuse_operands(binding, "of one type");
  cast_both(binding, common->is(Kind::null) ? for_nulls : *common);
  return binding.type(0);
}

void refuse_operands(const Binding& binding, std::string_view expected) {
  binding.refuse(binding.type(0) == binding.type(1) ? "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"
                                                    : "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES",
                 fmt::format("The operands of `{}` must be {}, not {} and {}.", binding.name(), expected,
                             binding.type(0).to_sql(), binding.type(1).to_sql()));
}

NodePtr apply_to_bits(Binding& binding, Overload overload, const Type& result) {
  std::ranges::fill(overload.parameters, Kind::null);
  return apply(binding, std::move(overload), result);
}

}  // namespace iskra::inline functions
