// Which keys a row's grouping set leaves out. A query replaces these nodes.
#include "expr/function.h"

namespace iskra::inline functions {

void define_grouping(FunctionRegistry& registry) {
  registry.define("grouping", "1 where the row sums over this key of ROLLUP, CUBE or GROUPING SETS, and otherwise 0.")
      .parameters("col")
      .example("SELECT grouping(id) FROM range(1) GROUP BY ROLLUP (id)", "0; 1")
      .bind([](Binding& binding) { return finish(binding.draft(GroupingCall(), Kind::int8)); });
  registry.define("grouping_id", "The `grouping` of each key as the bits of a number, the first key highest.")
      .parameters("col...")
      .example("SELECT grouping_id() FROM VALUES (1, 2) AS t(a, b) GROUP BY ROLLUP (a, b)", "0; 1; 3")
      .bind([](Binding& binding) { return finish(binding.draft(GroupingCall{.is_id = true}, Kind::int64)); });
}

}  // namespace iskra::inline functions
