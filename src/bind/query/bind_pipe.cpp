// The operators after `|>`. Most are a SELECT over the rows so far.
#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "bind/query/query_binder.h"

namespace iskra::inline bind {
namespace {

template <class Form>
ast::ExpressionPtr written(Form form, const Span& span) {
  return std::make_shared<const ast::Expression>(ast::Expression{std::move(form), span});
}

}  // namespace

class QueryBinder::PipeBinder {
 public:
  PipeBinder(QueryBinder& query, Relation first, const Span& span)
      : rows(std::move(first)), query_(query), span_(span) {}

  void operator()(const ast::Select& select) {
    const auto windows = query_.use_windows(select.windows);
    refuse_aggregates(select);
    bind_select(query_, rows, select, {});
  }

  void operator()(const ast::Pipe::Extend& extend) {
    ast::Select select{.items = extend.items};
    refuse_aggregates(select);
    Relation added = rows;
    bind_select(query_, added, select, {});
    rows.plan = added.plan;
    rows.columns.append_range(added.columns);
  }

  void operator()(const ast::Pipe::Set& set) {
    for (const auto& [name, value] : set.assignments) {
      // The new column takes the place of the old one, which its table's name still finds.
      const std::size_t position = position_of(name, value->span);
      (*this)(ast::Pipe::Extend{{written(ast::Alias{value, {rows.columns[position].name}}, value->span)}});
      std::swap(rows.columns[position], rows.columns.back());
      rows.columns.back().is_hidden = true;
    }
  }

  void operator()(const ast::Pipe::Drop& drop) {
    // The select list finds what is left, and reports a name that is wrong.
    Relation kept = rows;
    bind_select(query_, kept, {.items = {written(ast::Star{{}, drop.names}, span_)}}, {});
    for (ColumnBinding& column : rows.columns) {
      const auto is_kept = [&](const ColumnBinding& other) {
        return other.node == column.node && other.name == column.name;
      };
      column.is_hidden = true;
      if (std::ranges::none_of(kept.columns, is_kept)) kept.columns.push_back(column);
    }
    rows = std::move(kept);
  }

  void operator()(const ast::Pipe::As& as) { rows.qualify({as.name}); }

  void operator()(const ast::Pipe::Where& where) {
    Relation filtered = rows;
    bind_select(query_, filtered, {.items = select_everything().items, .where = where.condition}, {});
    rows.plan = filtered.plan;
  }

  void operator()(const ast::Pipe::Aggregate& aggregate) {
    ast::Select select;
    if (!aggregate.keys.empty()) select.group_by = ast::GroupBy{.span = span_};
    for (const ast::ExpressionPtr& key : aggregate.keys) {
      select.items.push_back(by_position(key));
      const auto* alias = select.items.back()->as<ast::Alias>();
      select.group_by->elements.push_back({.keys = {alias != nullptr ? alias->value : select.items.back()}});
    }
    for (const ast::ExpressionPtr& item : aggregate.items) {
      for (const Bound& bound : bind_to_inspect(*item)) {
        if (find_form<WindowCall>(*bound.node) != nullptr || find_form<GroupingCall>(*bound.node) != nullptr) {
          throw Error("UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
                      "AGGREGATE takes no window and no `grouping`.", item->span);
        }
        if (find_form<AggregateCall>(*bound.node) != nullptr) continue;
        throw Error("PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION",
                    "Each entry of AGGREGATE needs an aggregate; keys go after GROUP BY.", item->span);
      }
      select.items.push_back(item);
    }
    bind_select(query_, rows, select, {});
  }

  void operator()(const ast::SetOperation::Link& link) {
    rows = query_.set_operation(std::move(rows), {&link, 1}, span_);
  }
  void operator()(const ast::Organization& clauses) { query_.organize(rows, clauses, span_); }
  void operator()(const auto& step) { query_.extend(rows, step); }

  Relation rows;

 private:
  /// Binds an entry only to see what it holds. One that reads an alias before it shows nothing.
  std::vector<Bound> bind_to_inspect(const ast::Expression& item) try {
    return query_.binder().bind_named(item, query_.scope({rows.columns}));
  } catch (const Error& error) {
    if (!error.condition().starts_with("UNRESOLVED_COLUMN")) throw;
    return {};
  }

  void refuse_aggregates(const ast::Select& select) {
    for (const ast::ExpressionPtr& item : select.items) {
      for (const Bound& bound : bind_to_inspect(*item)) {
        if (const Node* call = find_form<AggregateCall>(*bound.node)) {
          throw Error("PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION", "An aggregate needs the operator AGGREGATE.",
                      call->span);
        }
      }
    }
  }

  /// The position of the one column of this name.
  std::size_t position_of(const std::string& name, const Span& span) {
    const NodePtr column = query_.binder().bind(*written(ast::Name{{name}}, span), query_.scope({rows.columns}));
    const auto is_it = [&](const ColumnBinding& other) {
      return other.node == column && !other.is_hidden && same_name(other.name, name);
    };
    const auto found = std::ranges::find_if(rows.columns, is_it);
    if (found == rows.columns.end())
      throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", fmt::format("There is no column `{}`.", name), span);
    return found - rows.columns.begin();
  }

  /// In AGGREGATE, a number stands for a column of the input.
  [[nodiscard]] ast::ExpressionPtr by_position(const ast::ExpressionPtr& key) {
    if (key->as<ast::Literal>() == nullptr) return key;
    const NodePtr value = query_.binder().bind(*key, {});
    if (!value->type.is(Kind::int32)) return key;
    const Schema columns = rows.schema();
    const auto position = value->constant().as<std::int32_t>();
    if (position < 1 || position > std::ssize(columns)) {
      throw Error("GROUP_BY_POS_OUT_OF_RANGE",
                  fmt::format("The input has {} columns, so none is number {}.", columns.size(), position), key->span);
    }
    return written(ast::Name{{columns[position - 1].name}}, key->span);
  }

  QueryBinder& query_;
  const Span& span_;
};

Relation QueryBinder::pipe(const ast::Pipe& pipe, const Span& span) {
  // The first query's tables keep their names, as far as its columns show.
  const auto* select = std::get_if<ast::Select>(&pipe.first->body);
  const bool is_bare =
      select != nullptr && select->is_implied && pipe.first->with.empty() && pipe.first->clauses.is_empty();
  PipeBinder binder(*this, is_bare ? from(*select->from) : query(*pipe.first), span);
  for (const ast::Pipe::Step& step : pipe.steps) std::visit(binder, step);
  return std::move(binder.rows);
}

}  // namespace iskra::inline bind
