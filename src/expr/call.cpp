// The walk.
#include "expr/call.h"

#include "expr/lambda_capture.h"
#include "vector/gather.h"

namespace iskra::inline expr {
namespace {

/// A kernel over more rows than this takes long enough to check the limits first.
constexpr Index many_rows = 1 << 14;

Vector constant_rows(const Vector& one, Index size) {
  return {one.data, one.valid, one.ends, one.children, size, one.child_count, one.storage, size != 1};
}

/// A node that reads no variable but was not folded, since it fails, reads the clock or is large.
Vector evaluate_once(const Node& node, EvalContext& eval, Mask active) {
  EvalContext single{eval.context, eval.arena, 1, nullptr};
  const Vector value = evaluate(node, single, nullptr);
  for (Index row = 0; single.failures != nullptr && row < eval.size; ++row) {
    if (is_set(active, row)) eval.record(row, single.failures[0]);
  }
  return constant_rows(value, eval.size);
}

[[gnu::noinline]] Vector evaluate_hoisted(const Node& node, EvalContext& eval, Mask active) {
  if (!node.cheap && !any(active, eval.size)) return null_vector(eval.arena, node.type, eval.size);
  if (eval.capture == nullptr) return evaluate_once(*node.arguments.front(), eval, active);
  return eval.capture->import(node, eval, active);
}

[[gnu::noinline]] Vector evaluate_other(const Node& node, EvalContext& eval, Mask active) {
  if (const auto* constant = node.as<Constant>()) return constant_rows(constant->value, eval.size);
  if (const auto* variable = node.as<VariableRef>()) return eval.variables[variable->position];
  if (node.is<Lambda>()) return evaluate(*node.arguments.front(), eval, active);
  if (node.is<Hoisted>()) return evaluate_hoisted(node, eval, active);
  throw Error("UNSUPPORTED_EXPR_FOR_OPERATOR", fmt::format("`{}` needs a query around it.", node.name), node.span);
}

}  // namespace

void EvalContext::record(Index row, const Failure* failure) {
  if (failures == nullptr) failures = arena.allocate_zeroed<const Failure*>(size);
  if (failures[row] == nullptr) failures[row] = failure;
}

std::nullopt_t Call::give_null() {
  if (kept_ == nullptr) kept_ = filled_mask(arena(), size(), true);
  kept_[row] = 0;
  return std::nullopt;
}

std::nullopt_t Call::report(std::string_view condition, std::string_view message) {
  auto* failure = arena().allocate<Failure>(1);
  *failure = {arena().keep(condition), arena().keep(message), &node_};
  eval_.record(row, failure);
  return give_null();
}

// Vectors are made in place here: copying one that was just written, field by field, stalls the processor.
Vector evaluate_call(const Node& node, EvalContext& eval, Mask active) {
  Arena& arena = eval.arena;
  const FunctionCall& function = *node.as<FunctionCall>();
  const Traits& traits = function.traits;
  const std::size_t count = traits.lazy ? 0 : node.arguments.size();
  auto* values = arena.allocate<Vector>(count);
  Mask present = nullptr;
  bool is_reached = true;
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t position = traits.reversed ? count - 1 - step : step;
    const Node& argument = *node.arguments[position];
    Vector* value = values + position;
    if (const auto* variable = argument.as<VariableRef>()) {
      *value = eval.variables[variable->position];
    } else if (const auto* constant = argument.as<Constant>()) {
      new (value) Vector(constant_rows(constant->value, eval.size));
    } else if (argument.is<Lambda>()) {
      continue;
    } else {
      Mask rows = active;
      if (present != nullptr && !argument.cheap && !traits.evaluates_all) {
        rows = both(arena, active, present, eval.size);
        is_reached = any(rows, eval.size);
        if (!is_reached) break;
      }
      new (value) Vector(evaluate(argument, eval, rows));
    }
    if (value->valid != nullptr && !traits.takes_null(position)) {
      present = both(arena, present, present_rows(arena, *value), eval.size);
    }
    if (value->constant && !traits.takes_constants) *value = expand_constant(arena, *value);
  }
  if (eval.size > many_rows) check_interrupt();

  Call call(node, eval, active);
  call.arguments_ = values;
  call.unmerged_ = present;
  Vector result = is_reached ? function.kernel(call) : null_vector(arena, node.type, eval.size);
  if (const Mask valid = both(arena, present, call.kept_, eval.size)) {
    if (result.constant) result = expand_constant(arena, result);
    result.valid = both(arena, result.valid, valid, eval.size);
  }
  return result;
}

Vector evaluate(const Node& node, EvalContext& eval, Mask active) {
  return node.is<FunctionCall>() ? evaluate_call(node, eval, active) : evaluate_other(node, eval, active);
}

}  // namespace iskra::inline expr
