// A nested cast is a tree of its own, whose one column is the elements or a field.
#include "expr/elements.h"
#include "expr/program.h"
#include "functions/cast/caster.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

Vector cast_elements(Call& call, const Node& conversion) {
  const Flattened lists = flatten(call.arena(), expand(call.arena(), call[0]), call.live());
  Elements elements(call, lists.segments, {&lists.elements, 1});
  const Vector converted = elements.evaluate(conversion);
  elements.lift_failures();
  if (call.type().is(Kind::map) && converted.field(0).valid != nullptr) {
    // A key that an attempt made NULL takes its map with it.
    const Index* rows = owners(call.arena(), lists.segments);
    for (Index entry = 0; entry < converted.size; ++entry) {
      call.row = rows[entry];
      if (converted.field(0).is_null(entry)) call.give_null();
    }
  }
  return list_of(call.arena(), lists.segments, converted);
}

Vector cast_fields(Call& call, std::span<const NodePtr> conversions) {
  const Vector record = expand(call.arena(), call[0]);
  EvalContext eval{call.context(), call.arena(), call.size(), record.children};
  auto* fields = call.arena().allocate<Vector>(conversions.size());
  for (std::size_t i = 0; i < conversions.size(); ++i) {
    fields[i] = expand(call.arena(), evaluate(*conversions[i], eval, call.live()));
  }
  for (const Index row : failed_rows(eval)) {
    call.eval_context().record(row, eval.failures[row]);
    call.row = row;
    call.give_null();
  }
  return record_vector(fields, conversions.size(), call.size());
}

}  // namespace

NodePtr Caster::cast_nested(const NodePtr& value, const Type& type) const {
  if (value->type.same_shape(type)) return retype(value, type);
  std::vector<NodePtr> parts;
  for (const Field& field : value->type.fields()) {
    parts.push_back(
        cast(make_variable(row_scope, static_cast<Index>(parts.size()), field), type.fields()[parts.size()].type));
  }
  if (type.is(Kind::structure))
    return step(value, type, {.kernel = [parts](Call& call) { return cast_fields(call, parts); }});
  return step(value, type, {.kernel = [part = parts.front()](Call& call) { return cast_elements(call, *part); }});
}

}  // namespace iskra::inline functions
