// The scheduler, threads on small inputs, and EXPLAIN.
#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <regex>
#include <stdexcept>

#include "../../repl/test/replay.h"
#include "bound_query.h"
#include "exec/physical_planner.h"
#include "exec/stream.h"

namespace iskra::testing {
namespace {

TEST(Scheduler, StartsNoThreadUntilItIsWanted) {
  const Options options;
  QueryContext context(options);
  TaskScheduler scheduler(context, 3);
  scheduler.parallel_for(1, [](std::size_t) {});
  EXPECT_FALSE(scheduler.has_started());
  // Each call waits for the others, so this ends only if all three threads take one.
  std::latch all(3);
  scheduler.parallel_for(3, [&](std::size_t) { all.arrive_and_wait(); });
  EXPECT_TRUE(scheduler.has_started());
}

TEST(Scheduler, RunsNestedJobsAndThrowsTheFirstError) {
  const Options options;
  QueryContext context(options);
  TaskScheduler scheduler(context, 2);
  std::atomic<std::size_t> sum = 0;
  scheduler.parallel_for(
      10, [&](std::size_t tens) { scheduler.parallel_for(10, [&](std::size_t ones) { sum += 10 * tens + ones; }); });
  EXPECT_EQ(sum, 4950);
  const auto fail = [](std::size_t i) {
    if (i == 40) throw std::domain_error("first");
    if (i > 40) throw std::range_error("later");
  };
  EXPECT_THROW(scheduler.parallel_for(100, fail), std::domain_error);
}

bool starts_threads(std::string_view text, const Tuning& tuning) {
  const Session session;
  BoundQuery bound(session, text);
  Execution execution{bound.context, tuning, {bound.context, 2}};
  CommonTables tables(bound.plans().common_tables, execution);
  for (const Split rows = stream(PhysicalPlanner(tables, execution).pipelines(bound.query), execution); rows();)
    check_interrupt();
  return execution.scheduler.has_started();
}

TEST(Threads, StartOnASmallInputOnlyInTheirReplay) {
  const Tuning replayed = std::ranges::find(replays, "two-threads", &Replay::name)->tuning;
  for (const std::string_view text :
       {"SELECT id + 1 FROM range(3)", "SELECT sum(id) FROM range(3)", "SELECT * FROM range(3) ORDER BY id"}) {
    EXPECT_FALSE(starts_threads(text, {})) << text;
    EXPECT_TRUE(starts_threads(text, replayed)) << text;
  }
}

/// Without the columns' ids and the times.
std::string explained(const std::string& statement) {
  Session session;
  run_script(session, "CREATE TABLE t AS SELECT id FROM range(4)");
  const auto result = session.execute(statement);
  std::string text;
  while (const std::optional<Batch> batch = result->next()) {
    for (Index row = 0; row < batch->rows; ++row)
      text.append(Cell{batch->columns.data(), row}.as<std::string_view>()).append("\n");
  }
  return std::regex_replace(text, std::regex(R"(#\d+| in [\d.]+ ms)"), "");
}

TEST(Explain, ShowsTheTreeWithEstimatesAndTypes) {
  EXPECT_EQ(explained("EXPLAIN SELECT id FROM t WHERE id > 0L"), R"(Output [id]
  Filter [(id > 0)] (about 2 rows)
  | >: boolean
  |   id: bigint
  |   0: bigint
    Scan t [id] (about 4 rows)
)");
}

TEST(Explain, AnalyzeShowsTheRowsOfEachOperator) {
  EXPECT_EQ(explained("EXPLAIN ANALYZE SELECT id FROM t LEFT ANTI JOIN range(1) r USING (id)"), R"(Output [id]
  Join anti [(id = id)] (about 2 rows; 3 rows)
    Scan t [id] (about 4 rows; 4 rows)
    Range of 1 [id] (about 1 rows; 1 rows)
)");
}

}  // namespace
}  // namespace iskra::testing
