// A query's rows must not depend on the rules, and their order not on the threads or the batches.
#include <algorithm>

#include "bound_query.h"
#include "plan/optimizer.h"
#include "property.h"
#include "random_query.h"

namespace iskra::testing {
namespace {

std::vector<std::string> sorted(std::vector<std::string> rows) {
  std::ranges::sort(rows);
  return rows;
}

TEST(Relations, AgreeOnRandomQueries) {
  Session session;
  run_script(session, random_tables);
  expect_property([&] {
    const std::string text = random_query(pick);
    RC_LOG() << text << '\n';
    BoundQuery plain(session, text);
    lower(plain.query, plain.plans());
    BoundQuery optimized(session, text, 2);
    optimize(optimized.query, optimized.plans(), true);
    const std::vector<std::string> shared = optimized.rows({.batch_rows = 97, .eager_threads = true});
    optimized.options.threads = 1;
    RC_ASSERT(optimized.rows() == shared);
    RC_ASSERT(sorted(shared) == sorted(plain.rows({.rewrites = false})));
  });
}

}  // namespace
}  // namespace iskra::testing
