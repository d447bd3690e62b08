// The clauses of a SELECT, in the order in which they work: WHERE, GROUP BY, HAVING, generators, windows, the select
// list, DISTINCT and ORDER BY.
#include <algorithm>
#include <map>
#include <set>

#include "base/names.h"
#include "bind/query/grouping_sets.h"
#include "bind/query/groups.h"
#include "bind/query/select_list.h"
#include "bind/query/windows.h"
#include "expr/collation.h"
#include "functions/builtins.h"

namespace iskra::inline bind {
namespace {

using Item = SelectList::Item;

bool is_word(const ast::Expression& expression, std::string_view word) {
  const auto* name = expression.as<ast::Name>();
  return name != nullptr && name->parts.size() == 1 && same_name(name->parts[0], word);
}

bool has_name(std::span<const ColumnBinding> columns, std::string_view name) {
  return std::ranges::any_of(columns, [name](const ColumnBinding& column) { return same_name(column.name, name); });
}

bool lacks_part(const Error& error) {
  return error.condition().starts_with("INVALID_EXTRACT") || error.condition() == "FIELD_NOT_FOUND";
}

class SelectBinder {
 public:
  SelectBinder(QueryBinder& query, Relation& rows, const ast::Select& select)
      : query_(query), binder_(query.binder()), rows_(rows), select_(select), time_window_(query, rows) {}

  void bind(const ast::Organization& clauses) {
    if (select_.where) add_where();
    add_time_window();
    bind_list();
    rows_.columns.append_range(window_column_);
    const auto aggregates = [](const Item& item) {
      return find_form<AggregateCall>(*item.value) != nullptr || find_form<GroupingCall>(*item.value) != nullptr;
    };
    if (select_.group_by || select_.having || std::ranges::any_of(list_->items, aggregates)) bind_groups();
    const NodePtr having = select_.having ? bind_having() : nullptr;
    std::vector<Ordering> order = select_.distinct ? std::vector<Ordering>() : bind_order(clauses);

    time_window_.finish(groups_ ? groups_->key_values() : std::vector<NodePtr>());
    if (groups_) groups_->add_operators(rows_.plan);
    if (having) query_.filter(rows_.plan, {having});
    add_items();
    if (select_.qualify) add_qualify();
    if (select_.distinct) {
      query_.make_distinct(rows_, list_->items.empty() ? Span() : list_->items.front().span);
      groups_.reset();
      list_->outputs = std::exchange(rows_.columns, {});
      order = bind_order(clauses);
      rows_.columns = list_->outputs;
    }
    add_sort(order);
  }

 private:
  /// The condition of QUALIFY is computed as a last entry, which has no name.
  void bind_list() {
    std::vector<ast::ExpressionPtr> items = select_.items;
    if (select_.qualify) {
      if (binder_.settings.dialect != Dialect::databricks) {
        throw Error("PARSE_SYNTAX_ERROR", "Apache Spark has no QUALIFY. Use a subquery, or --dialect databricks.",
                    select_.qualify->span);
      }
      items.push_back(select_.qualify);
    }
    list_.emplace(query_, rows_.columns, window_column_, items, time_window_);
    if (select_.qualify) list_->outputs.pop_back();
  }

  void add_qualify() {
    const auto has_window = [](const Item& item) { return find_form<WindowCall>(*item.value) != nullptr; };
    if (std::ranges::none_of(list_->items, has_window)) {
      throw Error("QUALIFY_REQUIRES_WINDOW_FUNCTION", "QUALIFY needs a window function, in it or in the select list.",
                  select_.qualify->span);
    }
    expect_condition(*rows_.columns.back().node, select_.qualify->span);
    query_.filter(rows_.plan, {rows_.columns.back().node});
    rows_.columns.pop_back();
  }

  void add_where() {
    const Scoped lifting(query_.lifts_aggregates, true);
    const Conditions conditions = query_.bind_conditions(*select_.where, query_.scope({rows_.columns}));
    for (const NodePtr& condition : conditions) {
      refuse_relational(*condition, "WHERE", "INVALID_WHERE_CONDITION");
      expect_condition(*condition, select_.where->span);
    }
    query_.filter(rows_.plan, conditions);
  }

  /// A time window in GROUP BY gives the select list a name for it.
  void add_time_window() {
    for (const ast::GroupingElement& element :
         select_.group_by ? select_.group_by->elements : std::span<const ast::GroupingElement>()) {
      const auto* call = element.keys.size() == 1 ? element.keys.front()->as<ast::Call>() : nullptr;
      const Function* function = call != nullptr ? builtins().find(call->function) : nullptr;
      if (function == nullptr || function->meaning != Meaning::time_window) continue;
      window_column_ = {{{},
                         function->name,
                         time_window_.extract(binder_.bind(*element.keys.front(), query_.scope({rows_.columns})))}};
    }
  }

  std::size_t add_key(const NodePtr& key, std::string_view aggregate_condition, const Span& span) try {
    const NodePtr expanded = list_->with_values(key);
    refuse_relational(*expanded, "GROUP BY", aggregate_condition);
    query_.refuse_correlation(expanded, "GROUP BY", span);
    for_each_column(key, [&](const NodePtr& column) {
      const Item* item = list_->item_of(column);
      if (item == nullptr) return;
      if (item->generates())
        throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", "GROUP BY cannot read a generator's column.");
      if (!list_->is_read_by(item->value)) return;
      throw Error("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY", "GROUP BY cannot read an alias of an alias.");
    });
    return groups_->add_key(expanded);
  } catch (const Error& error) {
    throw error.at(span);
  }

  void bind_keys(const ast::GroupBy& group_by) {
    // Of outputs with one name, the first counts.
    Scope scope = query_.scope({rows_.columns, {}});
    std::set<std::string> names;
    std::ranges::copy_if(list_->outputs, std::back_inserter(scope.tiers[1]), [&](const ColumnBinding& output) {
      return names.insert(binder_.settings.name_key(output.name)).second;
    });
    const auto is_star = [](const ast::ExpressionPtr& item) { return item->as<ast::Star>() != nullptr; };
    const auto bind_key = [&](const ast::Expression& written) {
      const auto* name = written.as<ast::Name>();
      const NodePtr key =
          binder_.bind(written, name != nullptr && name->parts.size() > 1 ? query_.scope({rows_.columns}) : scope);
      const NodePtr output = list_->by_position(written, *key, "GROUP_BY_POS_OUT_OF_RANGE");
      if (output && std::ranges::any_of(select_.items, is_star)) {
        throw Error("STAR_GROUP_BY_POS", "GROUP BY takes no positions where the select list has a star.", written.span);
      }
      return add_key(output ? output : time_window_.extract(key),
                     output ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE", written.span);
    };
    for (const ast::ExpressionPtr& key : group_by.listed_keys) bind_key(*key);
    std::vector<GroupingSet> sets = grouping_sets(group_by.elements, bind_key);
    if (group_by.has_sets()) groups_->set_grouping_sets(std::move(sets), group_by.span);
  }

  [[nodiscard]] bool means_all(const ast::Expression& written) const {
    return is_word(written, "all") && !has_name(rows_.columns, "all") && !has_name(list_->outputs, "all");
  }

  void bind_groups() {
    ColumnSet columns;
    for (const ColumnBinding& column : rows_.columns) columns.insert(id_of(column.node));
    groups_.emplace(query_, std::move(columns));
    std::string_view condition = select_.group_by ? "MISSING_AGGREGATION" : "MISSING_GROUP_BY";
    if (const ast::Expression* only = select_.group_by ? select_.group_by->only_key() : nullptr;
        only != nullptr && means_all(*only)) {
      const auto is_key = [this](const Item& item) { return !list_->with_values(item.value)->relational; };
      for (const Item& item : list_->items) {
        if (is_key(item)) add_key(item.columns.front().node, {}, item.span);
      }
      if (std::ranges::none_of(list_->items, is_key)) condition = "UNRESOLVED_ALL_IN_GROUP_BY";
    } else if (select_.group_by) {
      bind_keys(*select_.group_by);
    }
    for (const Item& item : list_->items) {
      query_.refuse_correlation(item.value, "the select list of an aggregate", item.span);
      lifted_.push_back(groups_->lift(item.value, condition, item.span));
      hides_groups_ = hides_groups_ || find_form<WindowCall>(*item.value) != nullptr;
    }
    check_grouped_subqueries();
  }

  /// Spark takes a correlated scalar subquery only inside an aggregate, or as a key that is also selected.
  void check_grouped_subqueries() const {
    // One in the body of a SQL function may stand anywhere, and so may one beside a window.
    if (binder_.sql_function_calls > 0 || hides_groups_) return;
    for (const NodePtr& value : lifted_) {
      if (const Node* subquery = query_.find_correlated_scalar(*value)) {
        throw Error("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION",
                    "A subquery that reads the rows must stand in GROUP BY or inside an aggregate.", subquery->span);
      }
    }
    const auto has_subquery = [](const Item& item) { return item.value->has_subquery; };
    for (const NodePtr& key : groups_->key_values()) {
      const Node* subquery = query_.find_correlated_scalar(*key);
      if (subquery == nullptr || std::ranges::any_of(list_->items, has_subquery)) continue;
      throw unsupported_subquery("MUST_AGGREGATE_CORRELATED_SCALAR_SUBQUERY",
                                 "A subquery in GROUP BY must also stand in the select list.", subquery->span);
    }
  }

  /// Binds a clause after the select list, in which an aggregate's arguments mean the rows' columns alone.
  NodePtr bind_over_groups(const ast::Expression& expression, const Scope& scope) {
    const Scope inside = query_.scope({rows_.columns});
    const Scoped arguments(query_.aggregate_scope, groups_ ? &inside : nullptr);
    return rewrite(binder_.bind(expression, scope), [this](const NodePtr& node) -> NodePtr {
      if (node->is<TimeWindowCall>()) return time_window_.extract(node);
      if (!node->is<AggregateCall>() && !node->is<GroupingCall>()) return node->relational ? nullptr : node;
      NodePtr expanded = list_->with_values(node);
      for (const NodePtr& argument : expanded->arguments)
        refuse_relational(*argument, "an aggregate", "NESTED_AGGREGATE_FUNCTION");
      return expanded;
    });
  }

  /// Where a name's first meaning lacks the field or element that is asked of it, the second counts. In HAVING,
  /// Spark does this for a dotted name but not for a subscript.
  NodePtr bind_either(const ast::Expression& expression, const Scope& first, const Scope& second) {
    try {
      return bind_over_groups(expression, first);
    } catch (const Error& error) {
      const Span& where = error.span();
      const bool is_subscript = where.source && where.end > 0 && (*where.source)[where.end - 1] == ']';
      if (!lacks_part(error) || (is_subscript && &expression == select_.having.get())) throw;
    }
    return bind_over_groups(expression, second);
  }

  /// Whether all that an expression reads of the groups stands in the select list.
  [[nodiscard]] bool is_selected(const NodePtr& node) const {
    if (std::ranges::any_of(list_->items, [&](const Item& item) { return is_equivalent(*item.value, *node); }))
      return true;
    if (node->is<AggregateCall>() || groups_->is_key(*node)) return false;
    return std::ranges::all_of(node->arguments, [this](const NodePtr& argument) { return is_selected(argument); });
  }

  /// A name means a key of the groups, or else an output.
  NodePtr bind_having() {
    const Scoped lifting(query_.lifts_aggregates, true);
    const ColumnBindings& outputs = list_->outputs;
    ColumnBindings keys;
    std::ranges::copy_if(rows_.columns, std::back_inserter(keys),
                         [&](const ColumnBinding& column) { return groups_->is_grouped(column.node); });
    NodePtr condition;
    try {
      condition = bind_over_groups(*select_.having, query_.scope({rows_.columns, outputs}));
    } catch (const Error& error) {
      // The other meaning of a name may have the right type.
      const std::string_view kind = error.condition();
      if (!kind.starts_with("DATATYPE_MISMATCH") && !lacks_part(error) && kind != "AMBIGUOUS_REFERENCE") throw;
    }
    if (!condition || !groups_->is_grouped(condition)) {
      condition = bind_either(*select_.having, query_.scope({keys, outputs, rows_.columns}),
                              query_.scope({outputs, rows_.columns}));
    }
    hides_groups_ = hides_groups_ || !is_selected(condition);
    condition = list_->with_values(condition);
    refuse_relational(*condition, "HAVING", {});
    if (list_->is_read_by(condition)) {
      throw Error("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "HAVING cannot read a generator's column.",
                  select_.having->span);
    }
    condition = binder_.cast(condition, Kind::boolean, CastStyle::by_mode, select_.having->span);
    return groups_->lift(condition, "UNRESOLVED_COLUMN.WITH_SUGGESTION", select_.having->span);
  }

  /// A name means an output, unless several have it, or else a column of the rows.
  [[nodiscard]] Scope order_scope() const {
    std::map<std::string, std::set<ColumnId>> meanings;
    for (const ColumnBinding& output : list_->outputs)
      meanings[binder_.settings.name_key(output.name)].insert(id_of(output.node));
    Scope scope = query_.scope({{}, rows_.columns, {}});
    for (const ColumnBinding& output : list_->outputs)
      scope.tiers[meanings[binder_.settings.name_key(output.name)].size() == 1 ? 0 : 2].push_back(output);
    return scope;
  }

  std::vector<Ordering> bind_order(const ast::Organization& clauses) {
    if (!clauses.sorts()) return {};
    std::vector<Ordering> order;
    const Scope scope = order_scope();
    const auto checked = [&](NodePtr key, const Span& span) {
      const auto lift = [&](const NodePtr& node) {
        return groups_->lift(node, "UNRESOLVED_COLUMN.WITH_SUGGESTION", span);
      };
      if (groups_) key = hides_groups_ ? replace_columns(key, lift) : lift(key);
      refuse_relational(*key, "this ORDER BY");
      query_.refuse_correlation(key, "ORDER BY", span);
      query_.refuse_joined_subquery(*key, "ORDER BY");
      return key;
    };
    // All rows lie in one partition, so the keys that would share them out are only checked.
    for (const ast::ExpressionPtr& key : clauses.distribute_by) checked(bind_over_groups(*key, scope), key->span);
    for (const ast::SortKey& written : clauses.order_by) {
      const auto add = [&](const NodePtr& key) {
        order.push_back(ordering_of(written, {checked(key, written.value->span)}));
      };
      if (clauses.order_by.size() == 1 && means_all(*written.value)) {
        for (const ColumnBinding& output : list_->outputs) add(output.node);
        continue;
      }
      const int calls_before = binder_.sql_function_calls;
      const NodePtr key = bind_either(*written.value, scope, query_.scope({rows_.columns, list_->outputs}));
      if (!groups_) binder_.refuse_sql_functions(calls_before, "ORDER BY");
      const NodePtr output = list_->by_position(*written.value, *key, "ORDER_BY_POS_OUT_OF_RANGE");
      add(output ? output : key);
    }
    return order;
  }

  void add_items() {
    const std::vector<Item>& items = list_->items;
    const auto value_of = [&](std::size_t i) { return groups_ ? lifted_[i] : items[i].value; };
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!items[i].generates()) continue;
      query_.unnest(rows_.plan, value_of(i)->arguments.front(), items[i].columns,
                    items[i].value->as<GeneratorCall>()->outer);
    }
    Windows windows(query_, rows_.plan);
    std::vector<Assignment> computed;
    rows_.columns.clear();
    for (std::size_t i = 0; i < items.size(); ++i) {
      rows_.columns.insert(rows_.columns.end(), items[i].columns.begin(), items[i].columns.end());
      if (items[i].generates()) continue;
      const NodePtr value = windows.lift(value_of(i));
      NodePtr& column = rows_.columns.back().node;
      if (list_->item_of(column) == nullptr) {
        column = value;
      } else {
        computed.push_back({column, value});
      }
    }
    windows.add_operators();
    query_.project(rows_.plan, computed);
  }

  void add_sort(std::span<const Ordering> order) {
    if (order.empty()) return;
    query_.refuse_recursion(*rows_.plan, "a sort");
    std::vector<Assignment> keys;
    logical::Sort sort;
    for (const auto& [key, direction] : order)
      sort.keys.push_back({query_.plans().column_for(collation_key(key.node), keys), direction});
    rows_.plan = make_plan(std::move(sort), {make_project(rows_.plan, std::move(keys))});
  }

  QueryBinder& query_;
  Binder& binder_;
  Relation& rows_;
  const ast::Select& select_;
  TimeWindow time_window_;
  ColumnBindings window_column_;
  std::optional<SelectList> list_;
  std::optional<Groups> groups_;
  /// Spark's ORDER BY cannot see aggregates, nor keys that are no columns, past a window or past a HAVING that reads
  /// more than the select list has.
  bool hides_groups_ = false;
  std::vector<NodePtr> lifted_;  // the items' values over the groups
};

}  // namespace

void bind_select(QueryBinder& query, Relation& rows, const ast::Select& select, const ast::Organization& clauses) {
  std::make_unique<SelectBinder>(query, rows, select)->bind(clauses);
}

}  // namespace iskra::inline bind
