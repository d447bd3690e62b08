#include "plan/rules/rules.h"

namespace iskra::inline plan {

Query remove_aliases(const Query& query) {
  Substitution originals;
  const auto original = [&](const NodePtr& node) { return substitute(node, originals); };
  Query result{transform_up(query.plan, [&](const PlanPtr& plan) {
    const auto* project = plan->as<logical::Project>();
    if (project == nullptr) return originals.empty() ? plan : make_plan(map_operands(plan->op, original), plan->inputs);
    std::vector<Assignment> kept;
    for (const auto& [column, value] : project->assignments) {
      if (is_column(*value)) {
        originals[id_of(column)] = original(value);
      } else {
        kept.push_back({column, original(value)});
      }
    }
    return make_project(plan->input(), std::move(kept));
  })};
  for (const NodePtr& column : query.output) result.output.push_back(original(column));
  return result;
}

}  // namespace iskra::inline plan
