#include "bind/query/groups.h"

#include <fmt/format.h>

#include <algorithm>

#include "bind/keys.h"
#include "vector/builder.h"

namespace iskra::inline bind {

std::size_t Groups::add_key(const NodePtr& value) {
  if (const NodePtr known = keys_.find(*value)) return std::ranges::find(shown_, known) - shown_.begin();
  values_.push_back(value);
  aggregate_.keys.push_back(group_key(value, plans_, inputs_));
  shown_.push_back(keys_.add(value, value->type.has_collation() ? add_spelling(value) : aggregate_.keys.back()));
  return values_.size() - 1;
}

NodePtr Groups::add_spelling(const NodePtr& value) {
  return aggregate_.calls.emplace_back(first_in_group(plans_.column_for(value, inputs_), plans_)).column;
}

void Groups::set_grouping_sets(std::vector<std::vector<std::size_t>> sets, const Span& span) {
  constexpr std::size_t most_keys = 64;
  if (values_.size() > most_keys) {
    throw Error("GROUPING_SIZE_LIMIT_EXCEEDED", fmt::format("Grouping sets take at most {} keys.", most_keys), span);
  }
  sets_ = std::move(sets);
  full_keys_ = std::exchange(aggregate_.keys, plans_.new_columns_like(aggregate_.keys));
  keys_ = {};
  grouping_id_ = plans_.new_column({"grouping_id", Kind::int64});
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const NodePtr& key = aggregate_.keys[i];
    if (!values_[i]->type.has_collation()) {
      keys_.add(values_[i], key);
      continue;
    }
    keys_.add(values_[i], plans_.call("if", {plans_.call("isnull", {key}), make_null(shown_[i]->type), shown_[i]}));
  }
}

const Node* Groups::ungrouped(const NodePtr& node) const {
  if (node->is<AggregateCall>() || node->is<GroupingCall>() || keys_.find(*node)) return nullptr;
  if (is_column(*node) && rows_.contains(id_of(node))) return node.get();
  // Spark computes it before the groups are made, so it must be a key itself.
  if (node->meaning() == Meaning::window_time && reads_only(node, rows_)) return node.get();
  for (const NodePtr& argument : node->arguments) {
    if (const Node* column = ungrouped(argument)) return column;
  }
  return nullptr;
}

NodePtr Groups::lift(const NodePtr& expression, std::string_view condition, const Span& span) {
  if (const Node* column = ungrouped(expression)) {
    throw Error(condition, fmt::format("`{}` is neither in GROUP BY nor inside an aggregate.", column->name), span);
  }
  return rewrite(expression, [this](const NodePtr& node) {
    if (node->is<AggregateCall>()) return add_call(node);
    if (node->is<GroupingCall>()) return lift_grouping(*node);
    return node->is_constant() ? node : keys_.find(*node);
  });
}

NodePtr Groups::add_call(const NodePtr& call) {
  if (NodePtr column = calls_.find(*call)) return column;
  check_interrupt();
  std::vector<NodePtr> arguments;
  for (const NodePtr& argument : call->arguments) {
    const NodePtr known = arguments_.find(*argument);
    arguments.push_back(known ? known : arguments_.add(argument, plans_.column_for(argument, inputs_)));
  }
  aggregate_.calls.push_back({plans_.new_column_like(call), with_arguments(*call, std::move(arguments))});
  return calls_.add(call, aggregate_.calls.back().column);
}

NodePtr Groups::lift_grouping(const Node& call) {
  if (!grouping_id_) {
    throw Error("UNSUPPORTED_GROUPING_EXPRESSION", fmt::format("`{}` needs ROLLUP, CUBE or GROUPING SETS.", call.name),
                call.span);
  }
  const auto same = [](const NodePtr& left, const NodePtr& right) { return is_equivalent(*left, *right); };
  if (call.as<GroupingCall>()->is_id) {
    if (call.arguments.empty() || std::ranges::equal(call.arguments, values_, same)) return grouping_id_;
    throw Error("GROUPING_ID_COLUMN_MISMATCH", "`grouping_id` takes all keys in their order, or none.", call.span);
  }
  const auto key =
      std::ranges::find_if(values_, [&](const NodePtr& value) { return same(value, call.arguments.front()); });
  if (key == values_.end()) throw Error("GROUPING_COLUMN_MISMATCH", "`grouping` takes a key of the groups.", call.span);
  return plans_.call("bit_get", {grouping_id_, make_literal(static_cast<std::int32_t>(values_.end() - key - 1))});
}

/// Repeats each row for each grouping set.
void Groups::expand(PlanPtr& plan) {
  // A set that is listed twice gives its groups twice, so its position is a key too.
  Schema fields = {{"set", Kind::int32}, {"grouping_id", Kind::int64}};
  fields.resize(fields.size() + values_.size(), {"in set", Kind::boolean});
  const Type type = Type::array(Type::structure(fields));
  Arena arena(&plans_.query().tracker());
  Builder array(arena, type);
  for (const std::vector<std::size_t>& set : sets_) {
    Builder& row = array.elements();
    std::uint64_t left_out = 0;
    for (std::size_t key = 0; key < values_.size(); ++key) {
      const bool is_in_set = std::ranges::contains(set, key);
      row.field(2 + key).append(is_in_set);
      left_out = left_out << 1 | (is_in_set ? 0 : 1);
    }
    row.field(0).append(row.size());
    row.field(1).append(static_cast<std::int64_t>(left_out));
    row.close();
  }
  array.close();
  const Vector sets = array.finish();

  ColumnBindings columns;
  for (const Field& field : fields)
    columns.push_back({.node = columns.size() == 1 ? grouping_id_ : plans_.new_column(field)});
  query_.unnest(plan, make_constant(type, {&sets, 0}), columns, false);
  std::vector<Assignment> keys;
  for (std::size_t key = 0; key < values_.size(); ++key) {
    keys.push_back({aggregate_.keys[key],
                    plans_.call("if", {columns[2 + key].node, full_keys_[key], make_null(full_keys_[key]->type)})});
  }
  plan = make_project(plan, std::move(keys));
  aggregate_.keys.push_back(columns.front().node);
  aggregate_.keys.push_back(grouping_id_);
}

void Groups::add_operators(PlanPtr& plan) {
  query_.refuse_recursion(*plan, "an aggregate");
  query_.project(plan, inputs_);
  if (grouping_id_) {
    if (query_.is_correlated(*plan)) {
      throw unsupported_subquery("ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
                                 "The rows of grouping sets cannot read the query around them.", {});
    }
    expand(plan);
  }
  plan = make_plan(aggregate_, {plan});
}

}  // namespace iskra::inline bind
