#include "bind/query/select_list.h"

#include <fmt/format.h>

#include <algorithm>

namespace iskra::inline bind {

SelectList::SelectList(QueryBinder& query, const ColumnBindings& rows, const ColumnBindings& named_only,
                       std::span<const ast::ExpressionPtr> written_items, TimeWindow& time_window) {
  // An entry sees the aliases before it, where the rows have no column of that name.
  Scope scope = query.scope({rows, named_only, {}});
  std::map<ColumnId, const ColumnBinding*> inputs;
  for (const ColumnBinding& column : rows) inputs.emplace(id_of(column.node), &column);
  for (const ast::ExpressionPtr& written : written_items) {
    const auto* alias = written->as<ast::Alias>();
    for (Bound& bound : query.binder().bind_named(*written, scope)) {
      Item item{.value = time_window.extract(bound.node), .span = written->span};
      check(item, alias);
      const auto input = alias == nullptr && is_column(*item.value) ? inputs.find(id_of(item.value)) : inputs.end();
      if (item.generates()) {
        item.value = with_values(item.value);
        refuse_relational(*item.value->arguments.front(), "a generator", {});
        item.columns =
            query.generated_columns(*item.value, alias == nullptr ? std::span<const std::string>() : alias->names);
      } else if (input != inputs.end()) {
        item.columns = {{input->second->qualifier, std::move(bound.display), item.value}};
      } else {
        item.columns = {{{}, bound.display, query.plans().new_column({bound.display, item.value->type})}};
      }
      for (const ColumnBinding& column : item.columns) {
        outputs.push_back(column);
        if (input == inputs.end()) item_of_.emplace(id_of(column.node), items.size());
        // A field that is selected has its name as an alias.
        if (alias != nullptr || (written->as<ast::Name>() != nullptr && written->as<ast::Name>()->parts.size() > 1 &&
                                 input == inputs.end()))
          scope.tiers.back().push_back({.name = column.name, .node = column.node, .is_lateral = true});
      }
      items.push_back(std::move(item));
    }
  }
}

void SelectList::check(const Item& item, const ast::Alias* alias) const {
  refuse_nested_generator(item.generates() ? *item.value->arguments.front() : *item.value);
  if (!item.generates() && alias != nullptr && alias->names.size() > 1) {
    throw Error("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator takes several names.", item.span);
  }
  if (item.generates() && is_read_by(item.value)) {
    throw Error("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GENERATOR",
                "A generator cannot read an alias of its own select list; use a subquery.", item.span);
  }
  if (!item.value->relational) return;
  for_each_node(*item.value, [&](const Node& node) {
    const bool is_window = node.is<WindowCall>();
    const auto reads_alias = [this](const NodePtr& argument) { return is_read_by(argument); };
    if ((!is_window && !node.is<AggregateCall>()) || std::ranges::none_of(node.arguments, reads_alias)) return;
    throw Error(is_window ? "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW"
                          : "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
                "An aggregate or a window cannot read an alias of its own select list; use a subquery.", node.span);
  });
}

const SelectList::Item* SelectList::item_of(const NodePtr& column) const {
  const auto found = item_of_.find(id_of(column));
  return found == item_of_.end() ? nullptr : &items[found->second];
}

bool SelectList::is_read_by(const NodePtr& expression) const {
  bool reads = false;
  for_each_column(expression, [&](const NodePtr& column) { reads = reads || item_of_.contains(id_of(column)); });
  return reads;
}

NodePtr SelectList::with_values(NodePtr expression) const {
  for (NodePtr previous; previous != expression;) {
    check_interrupt();
    previous = expression;
    expression = replace_columns(expression, [this](const NodePtr& column) {
      const Item* item = item_of(column);
      return item == nullptr || item->generates() ? nullptr : item->value;
    });
  }
  return expression;
}

NodePtr SelectList::by_position(const ast::Expression& written, const Node& value, std::string_view condition) const {
  if (written.as<ast::Literal>() == nullptr || !value.type.is(Kind::int32)) return nullptr;
  const auto position = value.constant().as<std::int32_t>();
  if (position < 1 || position > std::ssize(outputs)) {
    throw Error(condition,
                fmt::format("The select list has {} columns, so none is number {}.", outputs.size(), position),
                written.span);
  }
  return outputs[position - 1].node;
}

}  // namespace iskra::inline bind
