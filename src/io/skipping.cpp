#include "io/skipping.h"

#include <algorithm>

#include "expr/program.h"
#include "vector/compare.h"

namespace iskra::inline io {
namespace {

/// Whether `left <meaning> right` may hold, where each lies between the two rows of its vector.
bool may_compare(const Vector& left, Meaning meaning, const Vector& right) {
  const int least_to_greatest = compare({&left, 0}, {&right, right.size - 1});
  const int greatest_to_least = compare({&left, left.size - 1}, {&right, 0});
  switch (meaning) {
    case Meaning::less:
      return least_to_greatest < 0;
    case Meaning::less_or_equal:
      return least_to_greatest <= 0;
    case Meaning::greater:
      return greatest_to_least > 0;
    case Meaning::greater_or_equal:
      return greatest_to_least >= 0;
    case Meaning::equal:
    case Meaning::membership:
      return least_to_greatest <= 0 && greatest_to_least >= 0;
    default:
      return true;
  }
}

}  // namespace

bool may_hold(const Node& condition, const BoundsOf& bounds) {
  const Meaning meaning = condition.meaning();
  const std::span arguments(condition.arguments);
  const auto part_may_hold = [&](const NodePtr& part) { return may_hold(*part, bounds); };
  if (meaning == Meaning::conjunction) return std::ranges::all_of(arguments, part_may_hold);
  if (meaning == Meaning::disjunction) return std::ranges::any_of(arguments, part_may_hold);
  if (meaning < Meaning::equal || meaning > Meaning::membership || arguments.size() < 2 || !condition.consumed.empty())
    return true;

  const auto range_of = [&](const NodePtr& value) -> std::optional<Vector> {
    if (value->type != arguments[0]->type || value->type.has_collation() || value->is_null()) return std::nullopt;
    if (value->is_constant()) return *value->constant().vector;
    return value->is<VariableRef>() ? bounds(value->as<VariableRef>()->position) : std::nullopt;
  };
  const std::optional<Vector> left = range_of(arguments[0]);
  return !left || std::ranges::any_of(arguments.subspan(1), [&](const NodePtr& other) {
    const std::optional<Vector> right = range_of(other);
    return !right || may_compare(*left, meaning, *right);
  });
}

Mask possible_rows(const NodePtr& condition, std::span<const Vector> variables, Index rows, Arena& arena,
                   QueryContext& context) {
  bool is_known = condition->volatility != Volatility::per_call;
  for_each_node(*condition, [&](const Node& node) {
    const auto* variable = node.as<VariableRef>();
    if (variable != nullptr && variable->scope == row_scope && variables[variable->position].size == 0)
      is_known = false;
  });
  if (!is_known) return nullptr;

  const Program program(condition);
  EvalContext eval{context, arena, rows, variables.data()};
  const Mask passing = true_rows(arena, program.run(eval));
  // A failure is left to the rows that really reach the condition.
  std::uint8_t* possible = copy_mask(arena, passing, rows);
  for (const Index row : failed_rows(eval)) possible[row] = 1;
  return possible;
}

}  // namespace iskra::inline io
