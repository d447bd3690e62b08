#pragma once

#include "bind/query/query_binder.h"

namespace iskra::inline bind {

/// The windows of a SELECT. It takes their calls out of expressions, and leaves the columns that will hold them. Calls
/// with the same partition and order share an operator.
class Windows {
 public:
  Windows(QueryBinder& query, PlanPtr& plan) : query_(query), plan_(plan) {}

  NodePtr lift(const NodePtr& expression);
  /// Adds the operators for what has been lifted.
  void add_operators();

 private:
  NodePtr add_call(const NodePtr& call);

  QueryBinder& query_;
  PlanPtr& plan_;
  ExpressionMap calls_;
  ExpressionMap arguments_;
  std::vector<Assignment> inputs_;
  std::vector<logical::Window> open_;
};

}  // namespace iskra::inline bind
