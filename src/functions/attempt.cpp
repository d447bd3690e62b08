#include "functions/attempt.h"

#include "expr/call.h"
#include "expr/program.h"

namespace iskra::inline functions {

NodePtr null_on_failure(const NodePtr& value) {
  const auto kernel = [](Call& call) {
    EvalContext eval = call.eval_context();
    eval.failures = nullptr;
    const Vector result = evaluate(call.argument(0), eval, call.live());
    for (const Index row : failed_rows(eval)) {
      call.row = row;
      call.give_null();
    }
    return result;
  };
  return make_call("try", value->type, {value}, kernel, {.lazy = true, .catches = true}, value->span);
}

}  // namespace iskra::inline functions
