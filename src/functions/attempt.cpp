#include "functions/attempt.h"

#include "eval/call.h"

namespace iskra {

NodePtr null_on_failure(const NodePtr& value) {
  const auto kernel = [](Call& call) {
    Frame frame = call.frame();
    frame.failures = nullptr;
    const Vector result = evaluate(*call.node().arguments.front(), frame, call.live());
    for (call.row = 0; frame.failures != nullptr && call.row < call.size(); ++call.row) {
      if (frame.failures[call.row] != nullptr) call.give_null();
    }
    return result;
  };
  return finish({.traits = {.lazy = true},
                 .arguments = {value},
                 .kernel = kernel,
                 .type = value->type,
                 .name = "try",
                 .span = value->span});
}

}  // namespace iskra
