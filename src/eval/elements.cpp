#include "eval/elements.h"

#include "column/copy.h"
#include "column/gather.h"
#include "column/value_text.h"
#include "types/time_zone.h"

namespace iskra {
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

}  // namespace

Vector Elements::evaluate(const Node& node) {
  node_ = &node;

  Vector values = frame_.size == 0 ? null_vector(frame_.arena, node.type, 0) : iskra::evaluate(node, frame_, nullptr);
  // Only a value from outside can be repeated for each element.
  if (node.slot > 0 || values.constant) require_room(frame_.run.budget(), values);
  if (values.constant) values = expand_constant(frame_.arena, values);
  return values;
}

void Elements::lift_failures(Mask stops) {
  if (frame_.failures == nullptr) return;
  for (call_.row = 0; call_.row < segments_.rows; ++call_.row) {
    const Index first = segments_.offsets[call_.row];
    for (Index element = first; element < segments_.offsets[call_.row + 1]; ++element) {
      if (const Failure* failure = frame_.failures[element]) {
        if (node_ != nullptr)
          failure = with_variables(frame_.arena, *failure, *node_, frame_, element, element - first);
        call_.frame().record(call_.row, failure);
        call_.give_null();
        break;
      }
      if (stops != nullptr && stops[element] != 0) break;
    }
  }
}

const Failure* with_variables(Arena& arena, const Failure& failure, const Node& lambda, const Frame& frame, Index row,
                              std::optional<Index> position) {
  std::string message(failure.message);
  if (position) message += fmt::format("\n  at index {}", *position);
  std::string_view separator = position ? ", where " : "\n  where ";
  for (std::size_t i = 0; i < lambda.parameters.size(); ++i) {
    const Field& parameter = lambda.parameters[i];
    if (parameter.name.empty()) continue;
    message.append(std::exchange(separator, ", ")).append(parameter.name).append(" = ");
    append_briefly(message, frame.arena, cell(frame.variables[i], row), parameter.type);
  }
  auto* copy = arena.allocate<Failure>(1);
  *copy = {arena.keep(failure.condition), arena.keep(message), failure.node};
  return copy;
}

}  // namespace iskra
