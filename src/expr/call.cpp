// The walk.
#include "expr/call.h"

#include <algorithm>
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
  if (single.failures != nullptr) {
    for (const Index row : rows_in(eval.arena, active, eval.size)) eval.record(row, single.failures[0]);
  }
  return constant_rows(value, eval.size);
}

[[gnu::noinline]] Vector evaluate_hoisted(const Node& node, EvalContext& eval, Mask active) {
  if (!node.cheap && !any(active, eval.size)) return null_vector(eval.arena, node.type, eval.size);
  if (eval.capture == nullptr) return evaluate_once(*node.first, eval, active);
  return eval.capture->import(node, eval, active);
}

/// Its failures count only in the rows that reach it here.
Vector evaluate_shared(const Node& node, EvalContext& eval, Mask active) {
  Arena& arena = eval.arena;
  const auto [position, count] = *node.as<Shared>();
  if (eval.shared == nullptr) eval.shared = arena.allocate_zeroed<SharedValue>(count);
  SharedValue& known = eval.shared[position];
  if (!known.is_known || (known.rows != nullptr && any(without(arena, active, known.rows, eval.size), eval.size))) {
    EvalContext apart = eval;
    apart.failures = nullptr;
    const Vector value = evaluate(*node.first, apart, active);
    // A caller may go on to change its mask.
    known = {value, active == nullptr ? nullptr : copy_mask(arena, active, eval.size), apart.failures, true};
  }
  for (Index row = 0; known.failures != nullptr && row < eval.size; ++row) {
    if (known.failures[row] != nullptr && is_set(active, row)) eval.record(row, known.failures[row]);
  }
  return known.value;
}

/// Whether a shared value is known for all rows, and has failed in none.
bool is_settled(const EvalContext& eval, Index position) {
  if (eval.shared == nullptr) return false;
  const SharedValue& known = eval.shared[position];
  return known.is_known && known.rows == nullptr && known.failures == nullptr;
}

[[gnu::noinline]] Vector evaluate_other(const Node& node, EvalContext& eval, Mask active) {
  if (const auto* constant = node.as<Constant>()) return constant_rows(constant->value, eval.size);
  if (const auto* variable = node.as<VariableRef>()) return eval.variables[variable->position];
  if (node.is<Lambda>()) return evaluate(*node.first, eval, active);
  if (node.is<Hoisted>()) return evaluate_hoisted(node, eval, active);
  if (node.is<Shared>()) return evaluate_shared(node, eval, active);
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

/// `present` has the rows in which no argument makes the result NULL.
[[gnu::always_inline]] inline Vector run_kernel(const Node& node, EvalContext& eval, Mask active,
                                                const Vector* arguments, Mask present) {
  Call call(node, eval, active);
  call.arguments_ = arguments;
  call.unmerged_ = present;
  Vector result = node.as<FunctionCall>()->kernel(call);
  if (const Mask valid = both(eval.arena, present, call.kept_, eval.size)) {
    if (result.constant) result = expand_constant(eval.arena, result);
    result.valid = both(eval.arena, result.valid, valid, eval.size);
  }
  return result;
}

namespace {

/// Whether a call is a function of this one argument, whose entries are far fewer than its rows.
bool suits_entries(const Node& node, std::size_t position, const Vector& dictionary) {
  constexpr Index least_rows_per_entry = 4;
  const Traits& traits = node.as<FunctionCall>()->traits;
  return dictionary.entries().size <= dictionary.size / least_rows_per_entry &&
         traits.volatility != Volatility::per_call && (dictionary.valid == nullptr || !traits.takes_null(position)) &&
         std::ranges::count_if(node.arguments, [](const NodePtr& argument) { return !argument->is_constant(); }) == 1 &&
         std::ranges::none_of(node.arguments, &Node::is_null);
}

/// Runs a call once for each entry that a row reaches. A text result stays a dictionary, for the call around this one.
[[gnu::noinline]] Vector run_on_entries(const Node& node, EvalContext& eval, Mask active, std::size_t position,
                                        const Vector& dictionary) {
  Arena& arena = eval.arena;
  const Traits& traits = node.as<FunctionCall>()->traits;
  const std::span positions(dictionary.values<Index>(), dictionary.size);
  const Mask rows = both(arena, active, dictionary.valid, eval.size);
  EvalContext inner{eval.context, arena, dictionary.entries().size, nullptr};
  std::uint8_t* reached = nullptr;
  if (!traits.cheap) {
    reached = filled_mask(arena, inner.size, false);
    for (const Index row : rows_in(arena, rows, eval.size)) reached[positions[row]] = 1;
  }
  auto* arguments = arena.allocate<Vector>(node.arguments.size());
  for (std::size_t i = 0; i < node.arguments.size(); ++i) {
    arguments[i] = i == position ? dictionary.entries() : evaluate(*node.arguments[i], inner, nullptr);
    if (!traits.takes_constants) arguments[i] = expand(arena, arguments[i]);
  }
  const Vector entries = expand(arena, run_kernel(node, inner, reached, arguments, nullptr));
  if (inner.failures != nullptr) {
    for (const Index row : rows_in(arena, rows, eval.size)) {
      if (const Failure* failure = inner.failures[positions[row]]) eval.record(row, failure);
    }
  }
  return entries.storage == Storage::text ? dictionary_vector(arena, entries, positions, dictionary.valid)
                                          : gather(arena, entries, positions, dictionary.valid);
}

// The result may be a dictionary. Vectors are made in place here: copying one that was just written, field by field,
// stalls the processor.
Vector evaluate_call(const Node& node, EvalContext& eval, Mask active) {
  Arena& arena = eval.arena;
  const FunctionCall& call = *node.as<FunctionCall>();
  const Traits& traits = call.traits;
  const std::size_t count = call.operand_count;
  auto* values = arena.allocate<Vector>(count);
  Mask present = nullptr;
  for (const Operand& operand : std::span(call.operands).subspan(1)) {
    if (operand.node != nullptr) prefetch(*operand.node);
  }

  for (std::size_t step = 0; step < count; ++step) {
    using Form = Operand::Form;
    const std::size_t position = traits.reversed ? count - 1 - step : step;
    const Operand argument =
        position < call.operands.size() ? call.operands[position] : operand_of(*node.arguments[position]);
    Vector* value = values + position;
    if (argument.form == Form::variable) {
      *value = eval.variables[argument.position];
    } else if (argument.form == Form::constant) {
      new (value) Vector(constant_rows(argument.node->as<Constant>()->value, eval.size));
    } else if (argument.form == Form::shared && is_settled(eval, argument.position)) {
      *value = eval.shared[argument.position].value;
    } else if (argument.form == Form::lambda) {
      continue;
    } else {
      Mask rows = active;
      if (present != nullptr && !argument.cheap && !traits.evaluates_all) {
        rows = both(arena, active, present, eval.size);
        if (!any(rows, eval.size)) return null_vector(arena, node.type, eval.size);
      }
      new (value) Vector(argument.form == Form::call ? evaluate_call(*argument.node, eval, rows)
                                                     : evaluate_other(*argument.node, eval, rows));
    }
    if (value->is_dictionary()) [[unlikely]] {
      if (suits_entries(node, position, *value)) return run_on_entries(node, eval, active, position, *value);
      *value = expand_dictionary(arena, *value);
    }
    if (value->valid != nullptr && !traits.takes_null(position)) {
      present = both(arena, present, present_rows(arena, *value), eval.size);
    }
    if (value->constant && !traits.takes_constants) *value = expand_constant(arena, *value);
  }
  if (eval.size > many_rows) check_interrupt();
  return run_kernel(node, eval, active, values, present);
}

}  // namespace

Vector evaluate(const Node& node, EvalContext& eval, Mask active) {
  Vector result = node.is<FunctionCall>() ? evaluate_call(node, eval, active) : evaluate_other(node, eval, active);
  if (result.is_dictionary()) [[unlikely]]
    result = expand_dictionary(eval.arena, result);
  return result;
}

}  // namespace iskra::inline expr
