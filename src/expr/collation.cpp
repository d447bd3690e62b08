#include "expr/collation.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "expr/call.h"
#include "types/collation.h"
#include "types/transform.h"
#include "vector/collation_keys.h"

namespace iskra::inline expr {
namespace {

std::vector<Type> strings_in(const Type& type) {
  std::vector<Type> strings;
  transform_type(type, [&strings](const Type& part) {
    if (part.is(Kind::string)) strings.push_back(part);
    return std::optional<Type>();
  });
  return strings;
}

}  // namespace

void expect_determinate(const Type& type, std::string_view condition) {
  if (!is_indeterminate(type)) return;
  throw Error(condition, "Strings of different collations meet here. Choose one with COLLATE.");
}

NodePtr collation_key(const NodePtr& value) {
  if (!value->type.has_collation()) return value;
  expect_determinate(value->type.is(Kind::map) ? value->type.key() : value->type, "INDETERMINATE_COLLATION");
  const auto kernel = [](Call& call) { return collation_keys(call.arena(), call[0], call.type(0)); };
  return make_call("collation key", collation_key_type(value->type), {value}, kernel,
                   {.takes_constants = true, .infallible = true}, value->span);
}

CollationStrength collation_strength_of(const Bound& value) {
  if (value.collation_strength != CollationStrength::unstated) return value.collation_strength;
  const bool is_plain_constant = value.node->is_constant() && !value.node->type.has_collation();
  return is_plain_constant && !value.is_session_variable ? CollationStrength::fallback : CollationStrength::implicit;
}

CollationStrength collation_strength_of(std::span<const Bound> arguments) {
  CollationStrength strength = CollationStrength::fallback;
  for (const Bound& argument : arguments) {
    if (argument.node && argument.node->type.contains(Kind::string)) {
      strength = std::max(strength, collation_strength_of(argument));
    }
  }
  return strength;
}

void unify_collations(Binding& binding, std::span<const std::size_t> positions, bool renames) {
  // Nested types meet string by string.
  std::vector<Type> common;
  CollationStrength strongest = CollationStrength::unstated;
  for (const std::size_t position : positions) {
    const std::vector<Type> strings = strings_in(binding.type(position));
    if (strings.empty()) continue;
    if (!common.empty() && strings.size() != common.size()) return;
    const CollationStrength strength = collation_strength_of(binding.arguments[position]);
    if (strength > strongest) common = strings;
    for (std::size_t i = 0; strength == strongest && i < strings.size(); ++i) {
      if (strings[i].collation() == common[i].collation()) continue;
      if (strength == CollationStrength::stated) {
        binding.refuse("COLLATION_MISMATCH.EXPLICIT",
                       fmt::format("COLLATE names both {} and {} for `{}`.", common[i].collation(),
                                   strings[i].collation(), binding.name()));
      }
      common[i] = Type::collated_string(Collation::indeterminate_name);
    }
    strongest = std::max(strongest, strength);
  }
  for (const std::size_t position : positions) {
    const Type type = transform_type(binding.type(position), [next = common.begin()](const Type& part) mutable {
      return part.is(Kind::string) ? std::optional(*next++) : std::nullopt;
    });
    Bound& argument = binding.arguments[position];
    if (renames && argument.is_literal && type != argument.node->type) {
      argument.display = fmt::format("'{}' collate {}", argument.display, type.collation());
    }
    binding.cast_argument(position, type);
  }
}

}  // namespace iskra::inline expr
