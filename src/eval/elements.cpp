#include "eval/elements.h"

#include <algorithm>
#include <vector>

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

/// Whether a tree can take memory for each element of an array that it reads or makes.
bool fans_out(const Node& node) {
  if (node.cheap || node.role == Node::Role::hoisted) return false;
  const bool is_costly = node.role == Node::Role::call && !node.traits.cheap;
  return (is_costly && storage_of(node.type) == Storage::list) ||
         std::ranges::any_of(node.arguments, [&](const NodePtr& argument) {
           return (is_costly && argument->role == Node::Role::lambda) || fans_out(*argument);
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
  const bool in_pieces = node.role == Node::Role::lambda && frame_.size / long_rows >= segments_.rows &&
                         (frame_.size > most_at_once || fans_out(node));
  Vector values = frame_.size == 0 ? null_vector(frame_.arena, node.type, 0)
                  : in_pieces      ? evaluate_in_pieces(node)
                                   : iskra::evaluate(node, frame_, nullptr);
  // Only a value from outside can be repeated for each element.
  if (node.slot > 0 || values.constant) require_room(frame_.run.budget(), values);
  if (values.constant) values = expand_constant(frame_.arena, values);
  return values;
}

Vector Elements::evaluate_in_pieces(const Node& lambda) {
  constexpr std::size_t bytes_per_piece = std::size_t{256} << 10;
  Arena& arena = frame_.arena;
  Enclosure enclosure(call_.frame(), any_element(arena, segments_, nullptr), lambda);
  const Index* rows = owners(arena, segments_);
  const Scratch scratch(arena);
  std::vector<Vector> pieces;
  for (Index first = 0, wanted = 1; first < frame_.size;) {
    frame_.run.check();
    scratch->reset();
    const Index size = std::min(wanted, frame_.size - first);
    auto* variables = scratch->allocate<Vector>(lambda.parameters.size());
    for (std::size_t i = 0; i < lambda.parameters.size(); ++i)
      variables[i] = slice(*scratch, frame_.variables[i], first, size);
    Frame frame{frame_.run, *scratch, size, variables, &enclosure};
    enclosure.step({rows + first, static_cast<std::size_t>(size)});
    const Vector values = iskra::evaluate(lambda, frame, nullptr);
    require_room(frame_.run.budget(), values);
    pieces.push_back(deep_copy(arena, values));
    for (Index i = 0; frame.failures != nullptr && i < size; ++i) {
      if (const Failure* failure = frame.failures[i])
        frame_.record(first + i, copy_failure(arena, *failure, failure->message));
    }
    first += size;
    wanted = static_cast<Index>(
        std::clamp<std::size_t>(size * bytes_per_piece / (scratch->used() + 1), 1, 8 * std::size_t(size)));
  }
  return concatenate(arena, pieces);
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
  return copy_failure(arena, failure, message);
}

}  // namespace iskra
