// The clauses of a call: DISTINCT, IGNORE NULLS, WITHIN GROUP, FILTER and OVER.
#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "bind/query/query_binder.h"

namespace iskra::inline bind {
namespace {

[[noreturn]] void refuse_clause(const ast::Call& call, std::string_view clause) {
  throw Error("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
              fmt::format("`{}` takes no {}.", call.function, clause));
}

const ast::Window& find_window(const ast::Window& written, std::span<const ast::NamedWindows::value_type> clause) {
  std::vector<const ast::NamedWindows::value_type*> unused;
  for (const auto& entry : clause) unused.push_back(&entry);
  const ast::Window* window = &written;
  while (!window->name.empty()) {
    const auto found =
        std::ranges::find_if(unused, [window](const auto* entry) { return same_name(entry->first, window->name); });
    if (found == unused.end())
      throw Error("MISSING_WINDOW_SPECIFICATION", fmt::format("No WINDOW clause defines `{}`.", window->name));
    window = &(*found)->second;
    unused.erase(found);
  }
  return *window;
}

bool is_random(const Node& node) {
  if (node.volatility != Volatility::per_call) return false;
  const auto* call = node.as<FunctionCall>();
  return (call != nullptr && call->traits.volatility == Volatility::per_call &&
          call->meaning != Meaning::host_function) ||
         std::ranges::any_of(node.arguments, [](const NodePtr& argument) { return is_random(*argument); });
}

void check_arguments(const Node& aggregate) {
  for (const NodePtr& argument : aggregate.arguments) {
    if (const Node* inner = find_form<AggregateCall>(*argument)) {
      throw Error("NESTED_AGGREGATE_FUNCTION", "An aggregate cannot stand in another; use a subquery.", inner->span);
    }
    refuse_nested_generator(*argument);
    refuse_relational(*argument, "an aggregate");
    if (is_random(*argument)) {
      throw Error("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
                  "An aggregate's argument must give the same value each time; compute it in a subquery.");
    }
  }
}

void check_filter(const Node& filter, const Span& span) {
  const auto refuse = [&](std::string_view reason, std::string_view rule) {
    throw Error(fmt::format("INVALID_AGGREGATE_FILTER.{}", reason), fmt::format("A FILTER {}.", rule), span);
  };
  if (filter.volatility == Volatility::per_call) refuse("NON_DETERMINISTIC", "must give the same value each time");
  if (!filter.type.is(Kind::boolean)) refuse("NOT_BOOLEAN", "must be a BOOLEAN");
  if (find_form<WindowCall>(filter) != nullptr) refuse("CONTAINS_WINDOW_FUNCTION", "cannot hold a window");
  if (find_form<AggregateCall>(filter) != nullptr) refuse("CONTAINS_AGGREGATE", "cannot hold an aggregate");
  refuse_relational(filter, "FILTER");
}

Bound bind_aggregate(Binder& binder, const ast::Call& call, Bound plain, const Binder::BindPart& bind) {
  check_arguments(*plain.node);
  Node node = *plain.node;
  auto& use = std::get<AggregateCall>(node.form);
  use.plain = plain.node;
  use.distinct = call.distinct;
  if (call.distinct && !plain.display.empty()) plain.display.insert(plain.display.find('(') + 1, "DISTINCT ");
  if (call.distinct) node.name += " distinct";
  for (const NodePtr& argument : node.arguments) {
    if (!call.distinct || !argument->type.contains(Kind::variant)) continue;
    throw Error("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "DISTINCT takes no VARIANT, which cannot be compared.");
  }
  if (call.filter) {
    const Bound filter = bind(*call.filter);
    check_filter(*filter.node, call.filter->span);
    // An argument fails only in the rows that pass.
    for (NodePtr& argument : node.arguments) {
      if (!argument->cheap) argument = binder.call("if", {filter, {argument}, {make_null(argument->type)}}, node.span);
    }
    node.arguments.push_back(filter.node);
    node.name += " filter";
    use.filtered = true;
    plain.display += fmt::format(" FILTER (WHERE {})", filter.display);
  }
  return {finish(std::move(node)), std::move(plain.display)};
}

}  // namespace

Bound QueryBinder::lift_aggregate(Bound call) {
  if (outer_ == nullptr || !outer_->is_read_by(call.node)) return call;
  if (!outer_->is_alone_read_by(call.node)) {
    throw unsupported_subquery("AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES",
                               "An aggregate reads either its own rows or the query around it, not both.",
                               call.node->span);
  }
  if (lifts_aggregates) call.node = outer_->capture(outer_->outside(call.node));
  return call;
}

Bound QueryBinder::complete_call(const ast::Call& call, Bound plain, const Binder::BindPart& bind) {
  // It is null also where the function has merely handed on an aggregate among its arguments.
  const auto* aggregate_call = plain.node->as<AggregateCall>();
  const Aggregate* aggregate =
      aggregate_call != nullptr && !aggregate_call->plain ? aggregate_call->function.get() : nullptr;
  const RowsFunction* function = aggregate;
  if (const auto* window = plain.node->as<WindowCall>()) function = window->function.get();
  if (aggregate != nullptr && aggregate_scope != nullptr) {
    const Scope& scope = *aggregate_scope;
    const Scoped inside(aggregate_scope, nullptr);
    return {binder_.bind({call, plain.node->span}, scope), plain.display};
  }
  if (aggregate == nullptr && call.distinct) refuse_clause(call, "DISTINCT");
  if (aggregate == nullptr && call.filter) refuse_clause(call, "FILTER");
  if ((aggregate == nullptr || !aggregate->within_group) && !call.within_group.empty())
    refuse_clause(call, "WITHIN GROUP");
  if (call.ignore_nulls.value_or(false)) {
    if (function == nullptr || !function->ignoring_nulls.node) refuse_clause(call, "IGNORE NULLS");
    Node node = *function->ignoring_nulls.node;
    node.name += " ignore nulls";
    if (!function->ignoring_nulls.display.empty()) plain.display = function->ignoring_nulls.display;
    plain.node = finish(std::move(node));
  } else if (aggregate != nullptr && aggregate->within_group) {
    std::vector<Ordering> keys;
    for (const ast::SortKey& key : call.within_group) keys.push_back(ordering_of(key, bind(*key.value)));
    plain = aggregate->within_group(plain, keys, call.distinct);
  }
  if (call.over) {
    if (function == nullptr) {
      throw Error("UNSUPPORTED_EXPR_FOR_WINDOW",
                  fmt::format("`{}` is no aggregate or window function.", call.function));
    }
    if (call.distinct) throw Error("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "A call with OVER takes no DISTINCT.");
    if (call.filter) refuse_clause(call, "FILTER together with OVER");
  } else if (function == nullptr) {
    return plain;
  } else if (aggregate == nullptr) {
    throw Error("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", fmt::format("`{}` needs OVER (...).", call.function));
  }
  Bound complete = call.over ? bind_window(binder_, plain, find_window(*call.over, windows), bind)
                             : lift_aggregate(bind_aggregate(binder_, call, std::move(plain), bind));
  if (!complete.node->scopes.empty() && complete.node->scopes.back() != row_scope) {
    throw Error("UNSUPPORTED_EXPR_FOR_OPERATOR",
                fmt::format("`{}` works over rows, so it cannot read a lambda's variable.", call.function));
  }
  return complete;
}

}  // namespace iskra::inline bind
