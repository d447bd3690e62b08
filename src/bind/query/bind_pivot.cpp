// PIVOT becomes an aggregation, and UNPIVOT a generator.
#include <fmt/format.h>

#include <algorithm>

#include "bind/query/groups.h"
#include "expr/program.h"
#include "types/coercion.h"

namespace iskra::inline bind {
namespace {

class PivotBinder {
 public:
  PivotBinder(QueryBinder& query, Relation& rows, const ast::Pivot& pivot)
      : query_(query), binder_(query.binder()), plans_(query.plans()), rows_(rows), pivot_(pivot) {}

  void bind() {
    rows_.drop_hidden();
    const Scope scope = query_.scope({rows_.columns});
    key_ = binder_.bind(*pivot_.key, scope);
    if (!key_->type.is_orderable()) {
      throw Error("INCOMPARABLE_PIVOT_COLUMN", fmt::format("PIVOT cannot compare {} values.", key_->type.to_sql()),
                  pivot_.key->span);
    }
    for (const ast::ExpressionPtr& written : pivot_.aggregates) {
      for (const Bound& aggregate : binder_.bind_named(*written, scope))
        aggregates_.push_back(checked(aggregate, written->span));
    }
    // The rows are grouped by all columns that the PIVOT does not read.
    const ColumnSet all = set_of(rows_.output());
    std::erase_if(rows_.columns, [this](const ColumnBinding& column) {
      const auto reads = [id = ColumnSet{id_of(column.node)}](const NodePtr& node) { return reads_any(node, id); };
      return reads(key_) || std::ranges::any_of(aggregates_, reads, &Bound::node);
    });
    const bool has_two_phases = std::ranges::all_of(aggregates_, [](const Bound& aggregate) {
      return aggregate.node->type.is_numeric() || aggregate.node->type.is(Kind::boolean);
    });
    if (has_two_phases) aggregate_by_key(all);
    spread(has_two_phases ? set_of(columns_of(*rows_.plan)) : all);
  }

 private:
  static Bound checked(const Bound& aggregate, const Span& span) {
    refuse_relational(*aggregate.node, "PIVOT", {});
    rewrite(aggregate.node, [&](const NodePtr& node) {
      if (is_column(*node))
        throw Error("INVALID_PIVOT_AGGREGATE",
                    fmt::format("In PIVOT, `{}` must stand inside an aggregate.", node->name), span);
      return node->is<AggregateCall>() ? node : nullptr;
    });
    return aggregate;
  }

  Groups by_columns(const ColumnSet& all) {
    Groups groups(query_, all);
    for (const ColumnBinding& column : rows_.columns) groups.add_key(column.node);
    return groups;
  }

  void finish(Groups& groups, const std::vector<Assignment>& results) {
    for (ColumnBinding& column : rows_.columns) column.node = groups.lift(column.node, {}, {});
    groups.add_operators(rows_.plan);
    query_.project(rows_.plan, results);
  }

  /// For numbers, Spark first aggregates by the key too. So a value without rows gives NULL, even for `count`.
  void aggregate_by_key(const ColumnSet& all) {
    Groups groups = by_columns(all);
    groups.add_key(key_);
    key_ = groups.lift(key_, {}, {});
    std::vector<Assignment> results;
    for (Bound& aggregate : aggregates_) {
      const NodePtr column = plans_.column_for(groups.lift(aggregate.node, {}, {}), results);
      aggregate.node = complete_aggregate(plans_.call("max", {column}));
    }
    finish(groups, results);
  }

  /// The aggregates see NULL in the rows of other values.
  NodePtr only_where(const NodePtr& expression, const NodePtr& condition) {
    return rewrite(expression, [&](const NodePtr& node) -> NodePtr {
      const auto* call = node->as<AggregateCall>();
      if (call == nullptr) return nullptr;
      const NodePtr& skipping = call->plain->as<AggregateCall>()->function->ignoring_nulls.node;
      Node result = skipping && !call->filtered ? *complete_aggregate(skipping) : *node;
      for (NodePtr& argument : result.arguments)
        argument = plans_.call("if", {condition, argument, make_null(argument->type)});
      return iskra::finish(std::move(result));
    });
  }

  void spread(const ColumnSet& all) {
    Groups groups = by_columns(all);
    ColumnBindings columns;
    std::vector<Assignment> results;
    for (const ast::ExpressionPtr& written : pivot_.values) {
      const auto* alias = written->as<ast::Alias>();
      const NodePtr value = constant(alias != nullptr ? *alias->value : *written);
      const std::string name = alias != nullptr ? alias->names.front() : text_of(value);
      const NodePtr matches =
          plans_.call("<=>", {key_, binder_.cast(value, key_->type, CastStyle::by_mode, written->span)});
      for (const Bound& aggregate : aggregates_) {
        const NodePtr column = plans_.column_for(groups.lift(only_where(aggregate.node, matches), {}, {}), results);
        columns.push_back({{}, aggregates_.size() == 1 ? name : fmt::format("{}_{}", name, aggregate.display), column});
      }
    }
    finish(groups, results);
    rows_.columns.append_range(columns);
  }

  NodePtr constant(const ast::Expression& written) {
    const NodePtr value = binder_.bind(written, query_.scope({input_columns_}));
    if (!value->is_foldable())
      throw Error("NON_LITERAL_PIVOT_VALUES", "The values of PIVOT must be constants.", written.span);
    if (!can_cast(value->type, key_->type, Mode::legacy)) {
      throw Error("PIVOT_VALUE_DATA_TYPE_MISMATCH",
                  fmt::format("This value is {}, but the column is {}.", value->type.to_sql(), key_->type.to_sql()),
                  written.span);
    }
    return compute_constant(value, query_.context());
  }

  std::string text_of(const NodePtr& value) {
    const NodePtr text = compute_constant(binder_.cast(value, Kind::string, CastStyle::by_mode, {}), query_.context());
    return text->is_null() ? "null" : std::string(text->constant().as<std::string_view>());
  }

  QueryBinder& query_;
  Binder& binder_;
  PlanContext& plans_;
  Relation& rows_;
  const ast::Pivot& pivot_;
  ColumnBindings input_columns_ = rows_.columns;
  NodePtr key_;
  std::vector<Bound> aggregates_;
};

/// Casts the values at each position of the sets to their common type.
void unify_sets(Binder& binder, std::vector<std::vector<NodePtr>>& sets, std::size_t width, const Span& span) {
  for (std::size_t position = 0; position < width; ++position) {
    std::vector<Type> types;
    for (const std::vector<NodePtr>& set : sets) types.push_back(set[position]->type);
    const std::optional<Type> type = wider_type(types, binder.settings.mode, false);
    if (!type)
      throw Error("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "The columns that UNPIVOT puts into one have no common type.",
                  span);
    for (std::vector<NodePtr>& set : sets) set[position] = binder.cast(set[position], *type, CastStyle::by_mode, span);
  }
}

}  // namespace

void QueryBinder::extend(Relation& rows, const ast::Pivot& pivot) { PivotBinder(*this, rows, pivot).bind(); }

void QueryBinder::extend(Relation& rows, const ast::Unpivot& unpivot) {
  const Scope names = scope({rows.columns});
  const std::size_t width = unpivot.value_names.size();
  std::vector<std::vector<NodePtr>> sets;
  std::vector<std::string> labels;
  ColumnSet read;
  for (const auto& [columns, alias] : unpivot.sets) {
    if (columns.size() != width) {
      throw Error("UNPIVOT_VALUE_SIZE_MISMATCH", fmt::format("Each set of UNPIVOT must have {} columns.", width),
                  unpivot.span);
    }
    std::string label;
    sets.emplace_back();
    for (const ast::ExpressionPtr& column : columns) {
      const Bound value = binder_.bind_named(*column, names).front();
      if (!is_column(*value.node))
        throw Error("UNPIVOT_REQUIRES_ATTRIBUTES", "UNPIVOT takes columns, not their fields.", column->span);
      read.insert(id_of(value.node));
      label += (sets.back().empty() ? "" : "_") + value.display;
      sets.back().push_back(value.node);
    }
    labels.push_back(alias.empty() ? label : alias);
  }
  unify_sets(binder_, sets, width, unpivot.span);

  std::vector<NodePtr> cells = {make_literal(static_cast<std::int32_t>(sets.size()))};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    cells.push_back(make_literal<std::string_view>(labels[i]));
    cells.insert(cells.end(), sets[i].begin(), sets[i].end());
  }
  std::vector<std::string> column_names = unpivot.value_names;
  column_names.insert(column_names.begin(), unpivot.label_name);
  const ColumnBindings added = generate(rows.plan, binder_.call("stack", cells), column_names, false);
  if (!unpivot.includes_nulls) {
    const Columns values = Relation{nullptr, {added.begin() + 1, added.end()}}.output();
    rows.plan = make_filter(rows.plan, {binder_.call("isnotnull", {binder_.call("coalesce", values)})});
  }
  std::erase_if(rows.columns,
                [&](const ColumnBinding& column) { return column.is_hidden || read.contains(id_of(column.node)); });
  rows.columns.append_range(added);
  if (!unpivot.alias.empty()) rows.qualify({unpivot.alias});
}

}  // namespace iskra::inline bind
