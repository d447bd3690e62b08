#include "bind/query/time_window.h"

#include <algorithm>

#include "bind/keys.h"

namespace iskra::inline bind {

NodePtr TimeWindow::extract(const NodePtr& expression) {
  return rewrite(expression, [this](const NodePtr& node) -> NodePtr {
    if (node->is<TimeWindowCall>()) return add_column(node);
    return node->relational ? nullptr : node;
  });
}

NodePtr TimeWindow::add_column(const NodePtr& call) {
  if (call_) {
    if (same_tree(*call_, *call)) return column_;
    throw Error("UNSUPPORTED_FEATURE.MULTIPLE_TIME_WINDOWS", "A SELECT takes only one `window` or `session_window`.",
                call->span);
  }
  for (const NodePtr& argument : call->arguments) refuse_relational(*argument, "a time window");
  call_ = call;
  column_ = plans_.new_column_like(call);
  if (!call->as<TimeWindowCall>()->is_session) {
    // Its argument lists the windows that hold the row.
    const NodePtr generator = plans_.call("explode", {call->arguments.front()});
    query_.unnest(rows_.plan, generator->arguments.front(), {{.node = column_}}, false);
  }
  return column_;
}

/// The greatest value of the partition, or of its rows in order up to `last_row` after the current one.
NodePtr TimeWindow::running_max(const NodePtr& value, const Columns& partition, const NodePtr& order,
                                std::optional<int> last_row) {
  std::vector<Assignment> argument;
  const NodePtr plain = plans_.call("max", {plans_.column_for(value, argument)});
  WindowSpec spec{plain};
  logical::Window window{partition};
  if (last_row) {
    spec.end = {WindowBound::Form::rows, *last_row};
    window.order = {{order, {}}};
  }
  Node call = *plain;
  call.form = WindowCall{nullptr, std::make_shared<const WindowSpec>(spec)};
  window.calls = {{plans_.new_column_like(plain), iskra::finish(std::move(call))}};
  rows_.plan = make_plan(window, {make_project(rows_.plan, std::move(argument))});
  return window.calls.front().column;
}

void TimeWindow::finish(const std::vector<NodePtr>& keys) {
  if (!call_ || !call_->as<TimeWindowCall>()->is_session) return;
  std::vector<Assignment> inputs;
  NodePtr start = plans_.column_for(call_->arguments[0], inputs);
  NodePtr end = plans_.column_for(call_->arguments[1], inputs);
  Columns partition;
  const ColumnSet own = {id_of(column_)};
  for (const NodePtr& key : keys) {
    if (!reads_any(key, own)) partition.push_back(group_key(key, plans_, inputs));
  }
  query_.project(rows_.plan, inputs);
  rows_.plan = make_filter(rows_.plan, {plans_.call(">", {end, start})});
  if (partition.size() < keys.size()) {
    const NodePtr goes_on = plans_.call("<=", {start, running_max(end, partition, start, -1)});
    start = running_max(plans_.call("if", {goes_on, make_null(start->type), start}), partition, start, 0);
    partition.push_back(start);
    end = running_max(end, partition, nullptr, std::nullopt);
  }
  const NodePtr session =
      query_.binder().call("struct", {{.node = start, .label = "start"}, {.node = end, .label = "end"}}, call_->span);
  rows_.plan = make_project(rows_.plan, {{column_, session}});
}

}  // namespace iskra::inline bind
