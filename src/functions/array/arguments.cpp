#include "functions/array/arguments.h"

#include "types/coercion.h"

namespace iskra::inline functions {

Type expect_exactly(Binding& binding, std::size_t argument, Kind kind) {
  if (binding.type(argument).is(Kind::null)) binding.cast_argument(argument, kind);
  return binding.expect_kind(argument, kind);
}

void expect_position(Binding& binding, std::size_t argument) {
  const Type& type = binding.type(argument);
  if (!type.is_integral() || type.is(Kind::int64)) binding.refuse_type(argument, "INT");
  binding.cast_argument(argument, Kind::int32);
}

std::optional<Type> common_element(const Type& left, const Type& right, Widening widening) {
  if (widening == Widening::lossless) return tightest_common_type(left, right, Mode::legacy);
  const Type both[] = {left, right};
  return wider_type(both, Mode::legacy, false);
}

Type unify_with_element(Binding& binding, std::size_t value, Widening widening) {
  const Type array = binding.expect_kind(0, Kind::array);
  const std::optional<Type> element = common_element(array.element(), binding.type(value), widening);
  if (!element) {
    binding.refuse("DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES",
                   fmt::format("`{}` needs a value of the element type of {}, not {}.", binding.name(), array.to_sql(),
                               binding.type(value).to_sql()));
  }
  binding.cast_argument(0, Type::array(*element));
  binding.cast_argument(value, *element);
  return *element;
}

Type unify_arrays(Binding& binding) {
  const Type left = binding.type(0);
  const Type right = binding.type(1);
  const bool are_arrays = left.is(Kind::array) && right.is(Kind::array);
  const std::optional<Type> element = are_arrays ? common_element(left.element(), right.element()) : std::nullopt;
  if (!element) {
    binding.refuse("DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES",
                   fmt::format("`{}` needs two arrays of one element type, not {} and {}.", binding.name(),
                               left.to_sql(), right.to_sql()));
  }
  binding.expect_orderable(*element);
  Type common = Type::array(*element);
  binding.cast_argument(0, common);
  binding.cast_argument(1, common);
  return common;
}

std::int64_t allowed_length(Call& call, Int128 length) {
  constexpr std::int64_t longest = 2'147'483'632;
  if (length <= longest) return static_cast<std::int64_t>(length);
  call.fail_always("COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER", "An array has at most {} elements.", longest);
  return 0;
}

}  // namespace iskra::inline functions
