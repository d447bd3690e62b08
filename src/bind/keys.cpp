#include "bind/keys.h"

#include "expr/call.h"
#include "vector/hash_table.h"

namespace iskra::inline bind {

NodePtr group_key(const NodePtr& value, PlanContext& context, std::vector<Assignment>& assignments) {
  if (!has_many_forms(value->type)) return context.column_for(value, assignments);
  const auto kernel = [](Call& call) { return normal_form(call.arena(), call[0], call.type()); };
  return context.column_for(make_call("normal form", value->type, {value}, kernel, {.infallible = true}), assignments);
}

}  // namespace iskra::inline bind
