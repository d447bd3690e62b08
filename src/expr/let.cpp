#include "expr/let.h"

#include <algorithm>

#include "expr/lambda_capture.h"

namespace iskra::inline expr {
namespace {

Vector run_let(Call& call) { return evaluate_with(call, call.last_argument(), call.arguments().data()); }

Vector run_chain(Call& call) {
  Vector value = call.evaluate(0, call.live());
  for (std::size_t step = 1; step < call.count(); ++step) {
    check_interrupt();
    value = evaluate_with(call, call.argument(step), &value);
  }
  return value;
}

}  // namespace

Vector evaluate_with(Call& call, const Node& lambda, const Vector* variables) {
  EvalContext& outer = call.eval_context();
  LambdaCapture capture(outer);
  EvalContext inner{outer.context, outer.arena, outer.size, variables, &capture, outer.failures};
  const Vector result = evaluate(lambda, inner, call.live());
  outer.failures = inner.failures;
  return result;
}

NodePtr make_lambda(ScopeId scope, std::vector<Field> parameters, NodePtr body) {
  Node lambda{.form = Lambda{scope, std::move(parameters)}, .type = body->type, .name = "lambda"};
  lambda.arguments.push_back(std::move(body));
  return finish(std::move(lambda));
}

NodePtr make_let(ScopeId scope, const std::vector<NodePtr>& values, NodePtr body) {
  const auto is_own = [scope](const Node& node) {
    return node.is<VariableRef>() && node.as<VariableRef>()->scope == scope;
  };
  std::vector<int> reads(values.size());
  for_each_node(*body, [&](const Node& node) {
    if (is_own(node)) ++reads[node.as<VariableRef>()->position];
  });
  std::vector<NodePtr> arguments;
  std::vector<Field> parameters;
  std::vector<NodePtr> replacements = values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (reads[i] == 0 || (reads[i] == 1 && values[i]->volatility != Volatility::per_call)) continue;
    // A subquery becomes a join, which cannot read a variable.
    if (body->has_subquery) continue;
    parameters.push_back({"", values[i]->type});
    replacements[i] = make_variable(scope, static_cast<Index>(arguments.size()), parameters.back());
    arguments.push_back(values[i]);
  }
  body = rewrite(body, [&](const NodePtr& node) {
    return is_own(*node) ? replacements[node->as<VariableRef>()->position] : nullptr;
  });
  if (parameters.empty()) return body;
  arguments.push_back(make_lambda(scope, std::move(parameters), body));
  return make_call("let", body->type, std::move(arguments), run_let,
                   {.accepts_null = Traits::every_argument, .takes_constants = true, .cheap = true});
}

NodePtr make_chain(std::vector<NodePtr> steps) {
  Type type = steps.back()->type;
  return make_call("chain", std::move(type), std::move(steps), run_chain, {.lazy = true, .infallible = true});
}

}  // namespace iskra::inline expr
