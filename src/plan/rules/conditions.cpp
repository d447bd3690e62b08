#include "plan/rules/conditions.h"

#include <algorithm>

#include "expr/call.h"
#include "vector/gather.h"

namespace iskra::inline plan {
namespace {

bool contains(const Conditions& conditions, const NodePtr& wanted) {
  return std::ranges::any_of(conditions, [&](const NodePtr& condition) { return is_equivalent(*condition, *wanted); });
}

std::vector<Conditions> branches_of(const NodePtr& condition) {
  std::vector<Conditions> branches;
  for (const NodePtr& branch : split(condition, Meaning::disjunction)) {
    branches.push_back(split(branch, Meaning::conjunction));
  }
  return branches;
}

NodePtr any_branch(const std::vector<Conditions>& branches, const PlanContext& context) {
  Conditions alternatives;
  for (const Conditions& branch : branches) alternatives.push_back(context.connect("and", branch));
  return context.connect("or", alternatives);
}

/// `(a AND b) OR (a AND c)` is `a AND (b OR c)`.
void add_factors(const NodePtr& condition, const PlanContext& context, Conditions& factors) {
  std::vector<Conditions> branches = branches_of(condition);
  Conditions common = branches.front();
  std::erase_if(common, [&](const NodePtr& part) {
    return !std::ranges::all_of(branches, [&](const Conditions& branch) { return contains(branch, part); });
  });
  if (common.empty()) return factors.push_back(condition);
  factors.append_range(common);
  for (Conditions& branch : branches)
    std::erase_if(branch, [&](const NodePtr& part) { return contains(common, part); });
  if (std::ranges::none_of(branches, &Conditions::empty)) factors.push_back(any_branch(branches, context));
}

bool is_null_with(const NodePtr& node, const ColumnSet& columns) {
  if (is_column(*node)) return columns.contains(id_of(node));
  const auto* call = node->as<FunctionCall>();
  if (call == nullptr) return false;
  if (call->meaning == Meaning::membership) return is_null_with(node->arguments.front(), columns);
  for (std::size_t i = 0; !call->traits.lazy && i < node->arguments.size(); ++i) {
    if (!call->traits.takes_null(i) && is_null_with(node->arguments[i], columns)) return true;
  }
  return false;
}

}  // namespace

Conditions normalize(const Conditions& conditions, const PlanContext& context) {
  Conditions parts;
  for (const NodePtr& condition : conditions) {
    for (const NodePtr& part : split(condition, Meaning::conjunction)) {
      check_interrupt();
      if (part->is_constant() && (part->is_null() || !part->constant().as<bool>())) return {part};
      if (part->meaning() == Meaning::disjunction && !is_volatile(part)) {
        add_factors(part, context, parts);
      } else if (!part->is_constant()) {
        parts.push_back(part);
      }
    }
  }
  return parts;
}

bool rejects_nulls(const NodePtr& condition, const ColumnSet& columns) {
  const auto rejects = [&](const NodePtr& operand) { return rejects_nulls(operand, columns); };
  switch (condition->meaning()) {
    case Meaning::conjunction:
      return std::ranges::any_of(condition->arguments, rejects);
    case Meaning::disjunction:
      return std::ranges::all_of(condition->arguments, rejects);
    case Meaning::is_not_null:
      return is_null_with(condition->arguments.front(), columns);
    default:
      return is_null_with(condition, columns);
  }
}

NodePtr implied_condition(const NodePtr& condition, const ColumnSet& columns, const PlanContext& context) {
  if (condition->meaning() != Meaning::disjunction || is_volatile(condition)) return nullptr;
  std::vector<Conditions> branches = branches_of(condition);
  for (Conditions& branch : branches) {
    std::erase_if(branch, [&](const NodePtr& part) { return !reads_columns(*part) || !reads_only(part, columns); });
    if (branch.empty()) return nullptr;
  }
  return true_on_failure(any_branch(branches, context));
}

NodePtr true_on_failure(const NodePtr& condition) {
  if (!condition->can_fail) return condition;
  const auto kernel = [](Call& call) {
    EvalContext eval = call.eval_context();
    eval.failures = nullptr;
    const Vector result = evaluate(*call.node().arguments.front(), eval, call.live());
    if (eval.failures == nullptr) return result;
    std::uint8_t* passes = copy_mask(call.arena(), true_rows(call.arena(), result), call.size());
    for (Index row = 0; row < call.size(); ++row) passes[row] |= eval.failures[row] != nullptr ? 1 : 0;
    return flat_vector(passes, call.size());
  };
  return make_call("true on failure", Kind::boolean, {condition}, kernel, {.lazy = true, .catches = true});
}

}  // namespace iskra::inline plan
