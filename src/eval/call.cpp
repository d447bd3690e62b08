// The walk.
#include "eval/call.h"

#include "column/gather.h"
#include "eval/enclosure.h"

namespace iskra {
namespace {

/// A kernel over more rows than this takes long enough to check the limits first.
constexpr Index many_rows = 1 << 14;

Vector constant_rows(const Vector& one, Index size) {
  return {one.data, one.valid, one.ends, one.children, size, one.child_count, one.storage, size != 1};
}

/// A node that reads no variable but was not folded, since it fails, reads the clock or is large.
Vector evaluate_once(const Node& node, Frame& frame, Mask active) {
  Frame single{frame.run, frame.arena, 1, nullptr};
  const Vector value = evaluate(node, single, nullptr);
  for (Index row = 0; single.failures != nullptr && row < frame.size; ++row) {
    if (is_set(active, row)) frame.record(row, single.failures[0]);
  }
  return constant_rows(value, frame.size);
}

[[gnu::noinline]] Vector evaluate_hoisted(const Node& node, Frame& frame, Mask active) {
  if (!node.cheap && !any(active, frame.size)) return null_vector(frame.arena, node.type, frame.size);
  if (frame.enclosure == nullptr) return evaluate_once(*node.arguments.front(), frame, active);
  return frame.enclosure->import(node, frame, active);
}

[[gnu::noinline]] Vector evaluate_other(const Node& node, Frame& frame, Mask active) {
  switch (node.role) {
    case Node::Role::constant:
      return constant_rows(node.value, frame.size);
    case Node::Role::variable:
      return frame.variables[node.slot];
    case Node::Role::lambda:
      return evaluate(*node.arguments.front(), frame, active);
    case Node::Role::hoisted:
      return evaluate_hoisted(node, frame, active);
    default:
      throw Error("UNSUPPORTED_EXPR_FOR_OPERATOR", fmt::format("`{}` needs a query around it.", node.name), node.span);
  }
}

}  // namespace

void Frame::record(Index row, const Failure* failure) {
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
  frame_.record(row, failure);
  return give_null();
}

// Vectors are made in place here: copying one that was just written, field by field, stalls the processor.
Vector evaluate_call(const Node& node, Frame& frame, Mask active) {
  Arena& arena = frame.arena;
  const Traits& traits = node.traits;
  const std::size_t count = traits.lazy ? 0 : node.arguments.size();
  auto* values = arena.allocate<Vector>(count);
  Mask present = nullptr;
  bool is_reached = true;
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t position = traits.reversed ? count - 1 - step : step;
    const Node& argument = *node.arguments[position];
    Vector* value = values + position;
    if (argument.role == Node::Role::variable) {
      *value = frame.variables[argument.slot];
    } else if (argument.role == Node::Role::constant) {
      new (value) Vector(constant_rows(argument.value, frame.size));
    } else if (argument.role == Node::Role::lambda) {
      continue;
    } else {
      Mask rows = active;
      if (present != nullptr && !argument.cheap && !traits.evaluates_all) {
        rows = both(arena, active, present, frame.size);
        is_reached = any(rows, frame.size);
        if (!is_reached) break;
      }
      new (value) Vector(evaluate(argument, frame, rows));
    }
    if (value->valid != nullptr && !traits.takes_null(position)) {
      present = both(arena, present, present_rows(arena, *value), frame.size);
    }
    if (value->constant && !traits.takes_constants) *value = expand_constant(arena, *value);
  }
  if (frame.size > many_rows) frame.run.check();

  Call call(node, frame, active);
  call.arguments_ = values;
  call.unmerged_ = present;
  Vector result = is_reached ? node.kernel(call) : null_vector(arena, node.type, frame.size);
  if (const Mask valid = both(arena, present, call.kept_, frame.size)) {
    if (result.constant) result = expand_constant(arena, result);
    result.valid = both(arena, result.valid, valid, frame.size);
  }
  return result;
}

Vector evaluate(const Node& node, Frame& frame, Mask active) {
  return node.role == Node::Role::call ? evaluate_call(node, frame, active) : evaluate_other(node, frame, active);
}

}  // namespace iskra
