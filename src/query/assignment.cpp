#include "query/assignment.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text_bytes.h"
#include "expr/program.h"
#include "vector/gather.h"
#include "vector/segments.h"

namespace iskra::inline query {
namespace {

/// Spaces at the end may be cut. `row` is the row that fails otherwise.
std::string_view fit_text(Call& call, std::string_view text, const Type& type, Index row) {
  std::size_t bytes = 0;
  std::size_t missing = type.length();
  for (; missing > 0 && bytes < text.size(); --missing)
    bytes = std::min(text.size(), bytes + character_size(text[bytes]));
  if (text.find_first_not_of(' ', bytes) != std::string_view::npos) {
    call.row = row;
    call.fail_always("EXCEED_LIMIT_LENGTH", "The text is too long for {}.", type.to_sql());
  }
  if (!type.is_padded() || missing == 0) return text.substr(0, bytes);
  char* padded = call.arena().allocate_text(bytes + missing);
  std::fill_n(padded + text.copy(padded, bytes), missing, ' ');
  return {padded, bytes + missing};
}

/// `rows` has the call's row for each value, and `live` the values that count.
Vector fit_lengths(Call& call, const Vector& values, const Type& type, const Index* rows, Mask live) {
  if (without_lengths(type) == type) return values;
  Arena& arena = call.arena();
  live = both(arena, live, values.valid, values.size);
  if (type.is(Kind::string)) {
    auto* texts = arena.allocate<std::string_view>(values.size);
    for (Index i = 0; i < values.size; ++i) {
      texts[i] = is_set(live, i) ? fit_text(call, values.values<std::string_view>()[i], type, rows[i]) : "";
    }
    return flat_vector(texts, values.size, values.valid);
  }
  if (type.is(Kind::structure)) {
    auto* fields = arena.allocate<Vector>(values.child_count);
    for (std::size_t i = 0; i < values.child_count; ++i) {
      fields[i] = fit_lengths(call, values.field(i), type.fields()[i].type, rows, live);
    }
    return record_vector(fields, values.child_count, values.size, values.valid);
  }
  const auto [segments, elements] = flatten(arena, values, live);
  const Vector element_rows = expand(arena, spread(arena, flat_vector(rows, values.size), segments));
  return packed_list(arena, segments.offsets, values.size,
                     fit_lengths(call, elements, type.element(), element_rows.values<Index>(), nullptr), values.valid);
}

/// The lengths of the CHAR columns, by slot.
using Lengths = std::map<Index, std::int32_t>;

/// The comparison with its sides padded to one length, or null where the node is no such comparison.
NodePtr padded_comparison(Binder& binder, const Node& node, const Lengths& lengths) {
  if (node.meaning() < Meaning::equal || node.meaning() > Meaning::membership) return nullptr;
  std::vector<NodePtr> sides = node.arguments;
  sides.insert(sides.end(), node.consumed.begin(), node.consumed.end());
  std::int32_t longest = 0;
  for (const NodePtr& side : sides) {
    const bool is_char = is_column(*side) && lengths.contains(id_of(side));
    if (!side->type.is(Kind::string) || !(is_char || side->is_foldable()) || node.is_foldable()) return nullptr;
    const NodePtr length = is_char ? make_literal(lengths.at(id_of(side)))
                                   : compute_constant(binder.call("length", {{side}}, node.span), binder.context());
    if (!length->is_null()) longest = std::max(longest, length->constant().as<std::int32_t>());
  }
  std::vector<Bound> padded;
  for (const NodePtr& side : sides)
    padded.push_back({binder.call("rpad", {{side}, {make_literal(longest)}}, node.span)});
  return binder.call(node.name, std::move(padded), node.span);
}

}  // namespace

void pad_comparisons(Binder& binder, Plan& plan) {
  if (auto* branches = std::get_if<std::vector<Plan>>(&plan.source)) {
    for (Plan& branch : *branches) pad_comparisons(binder, branch);
  }
  const auto* table = std::get_if<TablePtr>(&plan.source);
  Lengths lengths;
  for (std::size_t i = 0; table != nullptr && i < plan.input.size(); ++i) {
    const Type& type = (*table)->schema[i].type;
    if (type.is(Kind::string) && type.is_padded()) lengths.emplace(id_of(plan.input[i]), type.length());
  }
  if (lengths.empty()) return;
  const auto pad = [&](const NodePtr& node) { return padded_comparison(binder, *node, lengths); };
  for (Step& step : plan.steps) {
    if (auto* filter = std::get_if<Filter>(&step.form)) filter->condition = rewrite(filter->condition, pad);
    auto* compute = std::get_if<Compute>(&step.form);
    if (compute == nullptr) continue;
    compute->value = rewrite(compute->value, pad);
    // An alias of such a column is one too.
    const auto source = is_column(*compute->value) ? lengths.find(id_of(compute->value)) : lengths.end();
    if (source != lengths.end()) lengths.emplace(id_of(compute->column), source->second);
  }
}

Type without_lengths(const Type& type) {
  if (type.is(Kind::array)) return Type::array(without_lengths(type.element()));
  if (type.is(Kind::map)) return Type::map(without_lengths(type.key()), without_lengths(type.value()));
  if (!type.is(Kind::structure)) return type.is(Kind::string) ? Kind::string : type;
  std::vector<Field> fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, without_lengths(field.type)});
  return Type::structure(std::move(fields));
}

bool can_store(const Type& from, const Type& to) {
  if (from.is(Kind::null)) return true;
  if (from.is_nested() || to.is_nested()) {
    return from.is(to.kind()) && std::ranges::equal(from.fields(), to.fields(), can_store, &Field::type, &Field::type);
  }
  return from.is(to.kind()) || to.is(Kind::string) || (from.is_numeric() && to.is_numeric()) ||
         (from.is_datetime() && to.is_datetime());
}

NodePtr assign(Binder& binder, const NodePtr& value, const Type& type, const Span& span) {
  const Type plain = without_lengths(type);
  NodePtr cast = binder.cast(value, plain, CastStyle::strict, span);
  if (plain == type) return cast;
  const auto kernel = [type](Call& call) {
    return fit_lengths(call, call[0], type, rows_in(call.arena(), nullptr, call.size()).data(), call.live());
  };
  return make_call(type.to_string(), plain, {std::move(cast)}, kernel, {}, span);
}

}  // namespace iskra::inline query
