// Takes a query through the layers one at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bind/query/query_binder.h"
#include "exec/execution.h"
#include "session/session.h"

namespace iskra::testing {

class BoundQuery {
 public:
  /// The session must outlive it.
  BoundQuery(const Session& session, std::string_view text, int threads = 1);

  PlanContext& plans() { return binder_.plans(); }
  /// The operators of the plan, such as `inner(Filter(a), b)`: a scan by its table, and a join by its type.
  [[nodiscard]] std::string shape() const { return shape_of(query.plan); }
  static std::string shape_of(const PlanPtr& plan);
  /// The rows as texts, in their order.
  std::vector<std::string> rows(const Tuning& tuning = {});

  Options options;
  QueryContext context{options};
  Query query;

 private:
  Parameters parameters_;
  QueryBinder binder_;
};

void run_script(Session& session, std::string_view script);

}  // namespace iskra::testing
