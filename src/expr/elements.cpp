#include "expr/elements.h"

#include <algorithm>
#include <vector>

#include "expr/program.h"
#include "types/time_zone.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/value_text.h"

namespace iskra::inline expr {
namespace {

void append_briefly(std::string& out, Arena& scratch, Cell value, const Type& type) {
  constexpr std::size_t longest = 2048;
  if (expanded_size(repeat(scratch, value, 1), longest) > longest) {
    out += "...";
    return;
  }
  append_text(out, value, type, TextStyle::show, *TimeZone::utc());
  if (type.contains(Kind::timestamp) && !value.is_null()) out += " UTC";
}

/// Whether a tree can take memory for each element of an array that it reads or makes.
bool fans_out(const Node& node) {
  if (node.cheap || node.is<Hoisted>()) return false;
  const bool is_costly = node.is<FunctionCall>() && !node.as<FunctionCall>()->traits.cheap;
  return (is_costly && storage_of(node.type) == Storage::list) ||
         std::ranges::any_of(node.arguments, [&](const NodePtr& argument) {
           const bool is_captured_list = storage_of(argument->type) == Storage::list && !argument->is<VariableRef>();
           return (is_costly && (argument->is<Lambda>() || is_captured_list)) || fans_out(*argument);
         });
}

const Failure* copy_failure(Arena& arena, const Failure& failure, std::string_view message) {
  return new (arena.allocate<Failure>(1)) Failure{arena.keep(failure.condition), arena.keep(message), failure.node};
}

}  // namespace

Vector Elements::evaluate(const Node& node) {
  constexpr Index long_rows = 128;
  constexpr Index most_at_once = 1 << 20;
  node_ = &node;
  const auto* lambda = node.as<Lambda>();
  const bool in_pieces =
      lambda != nullptr && eval_.size / long_rows >= segments_.rows && (eval_.size > most_at_once || fans_out(node));
  Vector values = eval_.size == 0 ? null_vector(eval_.arena, node.type, 0)
                  : in_pieces     ? evaluate_in_pieces(node)
                                  : iskra::evaluate(node, eval_, nullptr);
  // Only a value from outside can be repeated for each element.
  if ((lambda != nullptr && lambda->hoisted_count > 0) || values.constant)
    require_room(eval_.context.tracker(), values);
  if (values.constant) values = expand_constant(eval_.arena, values);
  return values;
}

Vector Elements::evaluate_in_pieces(const Node& lambda) {
  constexpr std::size_t bytes_per_piece = std::size_t{256} << 10;
  Arena& arena = eval_.arena;
  LambdaCapture capture(call_.eval_context(), any_element(arena, segments_, nullptr), lambda);
  const Index* rows = owners(arena, segments_);
  const std::size_t arity = lambda.as<Lambda>()->parameters.size();
  const Scratch scratch(arena);
  std::vector<Vector> pieces;
  for (Index first = 0, wanted = 1; first < eval_.size;) {
    check_interrupt();
    scratch->reset();
    const Index size = std::min(wanted, eval_.size - first);
    auto* variables = scratch->allocate<Vector>(arity);
    for (std::size_t i = 0; i < arity; ++i) variables[i] = slice(*scratch, eval_.variables[i], first, size);
    EvalContext eval{eval_.context, *scratch, size, variables, &capture};
    capture.step({rows + first, static_cast<std::size_t>(size)});
    const Vector values = iskra::evaluate(lambda, eval, nullptr);
    require_room(eval_.context.tracker(), values);
    pieces.push_back(deep_copy(arena, values));
    for (const Index i : failed_rows(eval)) {
      eval_.record(first + i, copy_failure(arena, *eval.failures[i], eval.failures[i]->message));
    }
    first += size;
    wanted = static_cast<Index>(
        std::clamp<std::size_t>(size * bytes_per_piece / (scratch->used() + 1), 1, 8 * std::size_t(size)));
  }
  return concatenate(arena, pieces);
}

void Elements::lift_failures(Mask stops) {
  if (eval_.failures == nullptr) return;
  for (call_.row = 0; call_.row < segments_.rows; ++call_.row) {
    const Index first = segments_.offsets[call_.row];
    for (Index element = first; element < segments_.offsets[call_.row + 1]; ++element) {
      if (const Failure* failure = eval_.failures[element]) {
        if (node_ != nullptr) failure = with_variables(eval_.arena, *failure, *node_, eval_, element, element - first);
        call_.eval_context().record(call_.row, failure);
        call_.give_null();
        break;
      }
      if (stops != nullptr && stops[element] != 0) break;
    }
  }
}

const Failure* with_variables(Arena& arena, const Failure& failure, const Node& lambda, const EvalContext& eval,
                              Index row, std::optional<Index> position) {
  std::string message(failure.message);
  if (position) message += fmt::format("\n  at index {}", *position);
  std::string_view separator = position ? ", where " : "\n  where ";
  const auto* variables = lambda.as<Lambda>();
  if (variables == nullptr) return copy_failure(arena, failure, message);
  for (std::size_t i = 0; i < variables->parameters.size(); ++i) {
    const Field& parameter = variables->parameters[i];
    if (parameter.name.empty()) continue;
    message.append(std::exchange(separator, ", ")).append(parameter.name).append(" = ");
    append_briefly(message, eval.arena, cell(eval.variables[i], row), parameter.type);
  }
  return copy_failure(arena, failure, message);
}

}  // namespace iskra::inline expr
