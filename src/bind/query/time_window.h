#pragma once

#include "bind/query/query_binder.h"

namespace iskra::inline bind {

/// The `window` or `session_window` of a SELECT, which stands for a column that is added to its rows.
class TimeWindow {
 public:
  TimeWindow(QueryBinder& query, Relation& rows) : query_(query), plans_(query.plans()), rows_(rows) {}

  /// The expression with the column in the place of the call. The first call adds the column to the rows.
  NodePtr extract(const NodePtr& expression);
  /// Completes a session, which goes on while its rows overlap among those with the same other keys.
  void finish(const std::vector<NodePtr>& keys);

 private:
  NodePtr add_column(const NodePtr& call);
  NodePtr running_max(const NodePtr& value, const Columns& partition, const NodePtr& order,
                      std::optional<int> last_row);

  QueryBinder& query_;
  PlanContext& plans_;
  Relation& rows_;
  NodePtr call_;
  NodePtr column_;
};

}  // namespace iskra::inline bind
