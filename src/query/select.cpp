// The clauses of a SELECT, in the order in which they work: WHERE, GROUP BY, HAVING, generators, windows, the select
// list, DISTINCT and ORDER BY.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/names.h"
#include "query/extract.h"

namespace iskra::inline query {
namespace {

/// An entry of the select list.
struct Item {
  NodePtr value;
  /// One, except for a generator. An entry that merely names a column of the rows is that column.
  std::vector<ColumnBinding> columns;
  Span span;

  [[nodiscard]] bool generates() const { return value->is<GeneratorCall>(); }
};

bool is_word(const ast::Expression& expression, std::string_view word) {
  const auto* name = expression.as<ast::Name>();
  return name != nullptr && name->parts.size() == 1 && same_name(name->parts[0], word);
}

bool has_name(std::span<const ColumnBinding> columns, std::string_view name) {
  return std::ranges::any_of(columns, [name](const ColumnBinding& column) { return same_name(column.name, name); });
}

class SelectPlanner {
 public:
  SelectPlanner(Planner& planner, Relation& rows, const ast::Select& select)
      : planner_(planner),
        binder_(planner.binder()),
        rows_(rows),
        select_(select),
        first_output_(planner.next_column()) {}

  void plan(std::span<const ast::SortKey> order_by) {
    const Scoped named_windows(planner_.windows, &select_.windows);
    if (select_.where) add_filter(bind_where(), select_.where->span);
    bind_items();
    const auto aggregates = [](const Item& item) { return find_form<AggregateCall>(*item.value) != nullptr; };
    if (!select_.group_by.empty() || select_.having || std::ranges::any_of(items_, aggregates)) bind_groups();
    const NodePtr having = select_.having ? bind_having() : nullptr;
    std::vector<Ordering> order = select_.distinct ? std::vector<Ordering>() : bind_order(order_by);

    if (grouper_) grouper_->add_steps(steps());
    if (having) add_filter(having, select_.having->span);
    add_items();
    if (select_.distinct) {
      planner_.make_distinct(rows_, items_.empty() ? Span() : items_.front().span);
      grouper_.reset();
      outputs_ = std::exchange(rows_.columns, {});
      order = bind_order(order_by);
      rows_.columns = outputs_;
    }
    Sort sort;
    for (const auto& [key, direction] : order) sort.keys.push_back({planner_.column_for(key.node, steps()), direction});
    if (!order.empty()) steps().push_back({std::move(sort)});
  }

 private:
  std::vector<Step>& steps() { return rows_.plan.steps; }

  NodePtr bind_where() {
    NodePtr condition = binder_.bind(*select_.where, {rows_.columns});
    refuse_relational(*condition, "WHERE", "INVALID_WHERE_CONDITION");
    return condition;
  }

  void add_filter(const NodePtr& condition, const Span& span) {
    if (!condition->type.is(Kind::boolean)) {
      throw Error("DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
                  fmt::format("A condition must be a BOOLEAN, not {}.", condition->type.to_sql()), span);
    }
    steps().push_back({Filter{condition}});
  }

  void bind_items() {
    // An entry sees the aliases before it, where the rows have no column of that name.
    Scope scope{rows_.columns, {}};
    std::map<Index, std::string> qualifiers;
    for (const ColumnBinding& column : rows_.columns) qualifiers.emplace(id_of(column.node), column.qualifier);
    for (const ast::ExpressionPtr& written : select_.items) {
      const auto* alias = written->as<ast::Alias>();
      for (Bound& bound : binder_.bind_named(*written, scope)) {
        Item item{.value = std::move(bound.node), .span = written->span};
        check_item(item, alias);
        if (item.generates()) {
          item.columns = add_generator(item, alias);
        } else if (alias == nullptr && is_column(*item.value) && id_of(item.value) < first_output_) {
          item.columns = {{qualifiers[id_of(item.value)], std::move(bound.display), item.value}};
        } else {
          item.columns = {{"", bound.display, planner_.new_column({bound.display, item.value->type})}};
        }
        for (const ColumnBinding& column : item.columns) {
          outputs_.push_back(column);
          if (id_of(column.node) >= first_output_) item_of_.emplace(id_of(column.node), items_.size());
          if (alias != nullptr) scope[1].push_back({.name = column.name, .node = column.node, .is_lateral = true});
        }
        items_.push_back(std::move(item));
      }
    }
  }

  void check_item(const Item& item, const ast::Alias* alias) const {
    refuse_nested_generator(item.generates() ? *item.value->arguments.front() : *item.value);
    if (!item.generates() && alias != nullptr && alias->names.size() > 1) {
      throw Error("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator takes several names.", item.span);
    }
    if (!item.value->relational) return;
    for_each_node(*item.value, [&](const Node& node) {
      const bool is_window = node.is<WindowCall>();
      if ((!is_window && !node.is<AggregateCall>()) ||
          std::ranges::none_of(node.arguments, [this](const NodePtr& argument) { return reads_output(argument); }))
        return;
      throw Error(is_window ? "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW"
                            : "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
                  "An aggregate or a window cannot read an alias of its own select list; use a subquery.", node.span);
    });
  }

  /// Its array is filled in once the groups are known.
  std::vector<ColumnBinding> add_generator(Item& item, const ast::Alias* alias) {
    item.value = with_values(item.value);
    refuse_relational(*item.value->arguments.front(), "a generator", {});
    const std::span<const std::string> names = alias == nullptr ? std::span<const std::string>() : alias->names;
    const NodePtr array = planner_.new_column({"rows", item.value->type});
    generator_steps_.push_back({Compute{array, item.value->arguments.front()}});
    return planner_.generate(with_arguments(*item.value, {array}), names, false, generator_steps_);
  }

  [[nodiscard]] bool reads_output(const NodePtr& expression) const {
    bool reads = false;
    for_each_column(expression, [&](const NodePtr& column) { reads = reads || id_of(column) >= first_output_; });
    return reads;
  }

  /// The expression with the entries that it reads written out.
  [[nodiscard]] NodePtr with_values(NodePtr expression) const {
    for (NodePtr previous; previous != expression;) {
      check_interrupt();
      previous = expression;
      expression = replace_columns(expression, [this](const NodePtr& column) {
        const auto found = item_of_.find(id_of(column));
        return found == item_of_.end() || items_[found->second].generates() ? nullptr : items_[found->second].value;
      });
    }
    return expression;
  }

  /// The output at the position that an INT literal gives, or null for any other expression.
  [[nodiscard]] NodePtr by_position(const ast::Expression& written, const Node& value,
                                    std::string_view condition) const {
    if (written.as<ast::Literal>() == nullptr || !value.type.is(Kind::int32)) return nullptr;
    const auto position = value.constant().as<std::int32_t>();
    if (position < 1 || position > std::ssize(outputs_)) {
      throw Error(condition,
                  fmt::format("The select list has {} columns, so none is number {}.", outputs_.size(), position),
                  written.span);
    }
    return outputs_[position - 1].node;
  }

  void add_key(NodePtr key, std::string_view aggregate_condition, const Span& span) try {
    const NodePtr expanded = with_values(key);
    refuse_relational(*expanded, "GROUP BY", aggregate_condition);
    for_each_column(key, [&](const NodePtr& column) {
      const auto found = item_of_.find(id_of(column));
      if (found == item_of_.end()) return;
      const Item& item = items_[found->second];
      if (item.generates())
        throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", "GROUP BY cannot read a generator's column.");
      if (!reads_output(item.value)) return;
      throw Error("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY", "GROUP BY cannot read an alias of an alias.");
    });
    grouper_->add_key(expanded);
  } catch (const Error& error) {
    throw error.at(span);
  }

  void bind_keys() {
    // Of outputs with one name, the first counts.
    Scope scope{rows_.columns, {}};
    std::set<std::string> names;
    std::ranges::copy_if(outputs_, std::back_inserter(scope[1]),
                         [&](const ColumnBinding& output) { return names.insert(ascii_lower(output.name)).second; });
    const auto is_star = [](const ast::ExpressionPtr& item) { return item->as<ast::Star>() != nullptr; };
    for (const ast::ExpressionPtr& written : select_.group_by) {
      const auto* name = written->as<ast::Name>();
      const NodePtr key = name != nullptr && name->parts.size() > 1 ? binder_.bind(*written, {rows_.columns})
                                                                    : binder_.bind(*written, scope);
      const NodePtr output = by_position(*written, *key, "GROUP_BY_POS_OUT_OF_RANGE");
      if (output && std::ranges::any_of(select_.items, is_star)) {
        throw Error("STAR_GROUP_BY_POS", "GROUP BY takes no positions where the select list has a star.",
                    written->span);
      }
      add_key(output ? output : key, output ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE", written->span);
    }
  }

  void bind_groups() {
    grouper_.emplace(planner_, first_output_);
    std::string_view condition = select_.group_by.empty() ? "MISSING_GROUP_BY" : "MISSING_AGGREGATION";
    if (select_.group_by.size() == 1 && is_word(*select_.group_by[0], "all") && !has_name(rows_.columns, "all") &&
        !has_name(outputs_, "all")) {
      const auto is_key = [this](const Item& item) { return !with_values(item.value)->relational; };
      for (const Item& item : items_) {
        if (is_key(item)) add_key(item.columns.front().node, {}, item.span);
      }
      if (std::ranges::none_of(items_, is_key)) condition = "UNRESOLVED_ALL_IN_GROUP_BY";
    } else {
      bind_keys();
    }
    for (const Item& item : items_)
      lifted_.push_back(item.generates() ? nullptr : grouper_->lift(item.value, condition, item.span));
    for (Step& step : generator_steps_) {
      auto* array = std::get_if<Compute>(&step.form);
      if (array != nullptr) array->value = grouper_->lift(array->value, condition, array->value->span);
    }
  }

  /// Binds a clause after the select list, in which an aggregate's arguments mean the rows' columns first.
  NodePtr bind_over_groups(const ast::Expression& expression, const Scope& scope) {
    const Scope inside{rows_.columns, outputs_};
    const Scoped arguments(planner_.aggregate_scope, grouper_ ? &inside : nullptr);
    return rewrite(binder_.bind(expression, scope), [this](const NodePtr& node) {
      if (!node->is<AggregateCall>()) return node->relational ? nullptr : node;
      NodePtr expanded = with_values(node);
      for (const NodePtr& argument : expanded->arguments)
        refuse_relational(*argument, "an aggregate", "NESTED_AGGREGATE_FUNCTION");
      return expanded;
    });
  }

  /// A name means a key of the groups, or else an output.
  NodePtr bind_having() {
    std::vector<ColumnBinding> keys;
    std::ranges::copy_if(rows_.columns, std::back_inserter(keys), [&](const ColumnBinding& column) {
      return grouper_->is_grouped(column.node) || !has_name(outputs_, column.name);
    });
    NodePtr condition;
    try {
      condition = bind_over_groups(*select_.having, {rows_.columns, outputs_});
    } catch (const Error& error) {
      // The other meaning of a name may have the right type.
      if (!error.condition().starts_with("DATATYPE_MISMATCH") && !error.condition().starts_with("INVALID_EXTRACT"))
        throw;
    }
    if (!condition || !grouper_->is_grouped(condition)) {
      condition = bind_over_groups(*select_.having, {keys, outputs_, rows_.columns});
    }
    condition = with_values(condition);
    refuse_relational(*condition, "HAVING", {});
    if (reads_output(condition)) {
      throw Error("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "HAVING cannot read a generator's column.",
                  select_.having->span);
    }
    condition = binder_.cast(condition, Kind::boolean, CastStyle::by_mode, select_.having->span);
    return grouper_->lift(condition, "UNRESOLVED_COLUMN.WITH_SUGGESTION", select_.having->span);
  }

  /// A name means an output, unless several have it, or else a column of the rows.
  [[nodiscard]] Scope order_scope() const {
    std::map<std::string, std::set<Index>> meanings;
    for (const ColumnBinding& output : outputs_) meanings[ascii_lower(output.name)].insert(id_of(output.node));
    Scope scope{{}, rows_.columns, {}};
    for (const ColumnBinding& output : outputs_)
      scope[meanings[ascii_lower(output.name)].size() == 1 ? 0 : 2].push_back(output);
    return scope;
  }

  std::vector<Ordering> bind_order(std::span<const ast::SortKey> order_by) {
    std::vector<Ordering> order;
    const Scope scope = order_by.empty() ? Scope() : order_scope();
    const bool is_all = order_by.size() == 1 && is_word(*order_by[0].value, "all") && !has_name(outputs_, "all") &&
                        !has_name(rows_.columns, "all");
    const auto add = [&](const ast::SortKey& written, NodePtr key) {
      if (grouper_) key = grouper_->lift(key, "UNRESOLVED_COLUMN.WITH_SUGGESTION", written.value->span);
      refuse_relational(*key, "this ORDER BY");
      order.push_back(ordering_of(written, {std::move(key)}));
    };
    for (const ColumnBinding& output : is_all ? outputs_ : std::span<const ColumnBinding>())
      add(order_by[0], output.node);
    for (const ast::SortKey& written : is_all ? std::span<const ast::SortKey>() : order_by) {
      const NodePtr key = bind_over_groups(*written.value, scope);
      const NodePtr output = by_position(*written.value, *key, "ORDER_BY_POS_OUT_OF_RANGE");
      add(written, output ? output : key);
    }
    return order;
  }

  void add_items() {
    std::ranges::move(generator_steps_, std::back_inserter(steps()));
    Windower windower(planner_);
    std::vector<Step> computed;
    rows_.columns.clear();
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      rows_.columns.insert(rows_.columns.end(), item.columns.begin(), item.columns.end());
      if (item.generates()) continue;
      const NodePtr value = windower.lift(grouper_ ? lifted_[i] : item.value);
      NodePtr& column = rows_.columns.back().node;
      if (id_of(column) < first_output_) {
        column = value;
      } else {
        computed.push_back({Compute{column, value}});
      }
    }
    windower.add_steps(steps());
    std::ranges::move(computed, std::back_inserter(steps()));
  }

  Planner& planner_;
  Binder& binder_;
  Relation& rows_;
  const ast::Select& select_;
  /// The rows' columns all lie before it.
  Index first_output_;
  std::vector<Item> items_;
  std::vector<ColumnBinding> outputs_;
  std::map<Index, std::size_t> item_of_;  // by the slot of an output that an item makes
  std::vector<Step> generator_steps_;
  std::optional<Grouper> grouper_;
  std::vector<NodePtr> lifted_;  // the items' values over the groups
};

}  // namespace

void plan_select(Planner& planner, Relation& rows, const ast::Select& select, std::span<const ast::SortKey> order_by) {
  SelectPlanner(planner, rows, select).plan(order_by);
}

}  // namespace iskra::inline query
