#include "bind/keys.h"

#include "base/error.h"
#include "expr/call.h"
#include "expr/collation.h"
#include "vector/normal_form.h"

namespace iskra::inline bind {

NodePtr group_key(const NodePtr& value, PlanContext& context, std::vector<Assignment>& assignments) {
  if (value->type.contains(Kind::variant)) {
    throw Error("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "VARIANT values cannot be compared, so they make no groups.",
                value->span);
  }
  if (value->type.has_collation()) {
    if (value->type.is(Kind::map)) throw not_implemented("groups of maps with collations", value->span);
    return group_key(collation_key(value), context, assignments);
  }
  if (!has_many_forms(value->type)) return context.column_for(value, assignments);
  const auto kernel = [](Call& call) { return normal_form(call.arena(), call[0], call.type()); };
  return context.column_for(make_call("normal form", value->type, {value}, kernel, {.infallible = true}), assignments);
}

Assignment first_in_group(const NodePtr& column, PlanContext& context) {
  return {context.new_column_like(column), complete_aggregate(context.call("first", {column}))};
}

}  // namespace iskra::inline bind
