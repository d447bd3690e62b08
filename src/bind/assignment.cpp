#include "bind/assignment.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text_bytes.h"
#include "expr/program.h"
#include "vector/gather.h"
#include "vector/segments.h"
#include "vector/texts.h"

namespace iskra::inline bind {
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
      texts[i] = is_set(live, i) ? fit_text(call, values.values<TextView>()[i].view(), type, rows[i]) : "";
    }
    return text_vector(texts, values.size, values.valid);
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

/// The lengths of the CHAR columns, by their ids.
using Lengths = std::map<Index, std::int32_t>;

/// The comparison with its sides padded to one length, or null where the node is no such comparison.
NodePtr padded_comparison(Binder& binder, const Node& node, const Lengths& lengths) {
  if (node.meaning() < Meaning::equal || node.meaning() > Meaning::membership) return nullptr;
  std::vector<NodePtr> sides = node.arguments;
  sides.append_range(node.consumed);
  std::int32_t longest = 0;
  for (const NodePtr& side : sides) {
    const bool is_char = is_column(*side) && lengths.contains(id_of(side));
    if (!side->type.is(Kind::string) || !(is_char || side->is_foldable()) || node.is_foldable()) return nullptr;
    const NodePtr measured = is_char ? make_literal(lengths.at(id_of(side))) : binder.call("length", std::vector{side});
    const NodePtr length = compute_constant(measured, binder.context());
    if (!length->is_null()) longest = std::max(longest, length->constant().as<std::int32_t>());
  }
  std::vector<Bound> padded;
  for (const NodePtr& side : sides)
    padded.push_back({binder.call("rpad", {{side}, {make_literal(longest)}}, node.span)});
  return binder.call(node.name, std::move(padded), node.span);
}

}  // namespace

void pad_comparisons(Binder& binder, Query& query, PlanContext& plans) {
  Lengths lengths;
  const auto copy_length = [&](const NodePtr& from, const NodePtr& to) {
    if (is_column(*from) && lengths.contains(id_of(from))) lengths.emplace(id_of(to), lengths.at(id_of(from)));
  };
  const Rewrite pad = [&](const PlanPtr& plan) {
    const auto* scan = plan->as<logical::Scan>();
    for (std::size_t i = 0; scan != nullptr && i < scan->table->schema.size(); ++i) {
      const Type& type = scan->table->schema[i].type;
      if (type.is(Kind::string) && type.is_padded()) lengths.emplace(id_of(scan->selection.columns[i]), type.length());
    }
    if (lengths.empty()) return plan;
    // An alias of such a column is one too.
    if (const auto* project = plan->as<logical::Project>()) {
      for (const auto& [column, value] : project->assignments) copy_length(value, column);
    }
    const auto* common = plan->as<logical::CommonScan>();
    for (std::size_t i = 0; common != nullptr && i < common->selection.columns.size(); ++i) {
      copy_length(plans.common_tables[common->table].output[i], common->selection.columns[i]);
    }
    const auto padded = [&](const NodePtr& node) { return padded_comparison(binder, *node, lengths); };
    return make_plan(map_operands(plan->op, [&](const NodePtr& operand) { return rewrite(operand, padded); }),
                     plan->inputs);
  };
  for (const Index table : common_tables_of(*query.plan, plans.common_tables)) {
    plans.common_tables[table].plan = transform_up(plans.common_tables[table].plan, pad);
  }
  query.plan = transform_up(query.plan, pad);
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

}  // namespace iskra::inline bind
