// The plan that each rule gives.
#include "plan/rules/rules.h"

#include <gtest/gtest.h>

#include "bound_query.h"
#include "plan/optimizer.h"

namespace iskra::testing {
namespace {

class Rules : public ::testing::Test {
 protected:
  Rules() {
    run_script(session_, R"(
        CREATE TABLE a AS SELECT id AS k, id % 3 AS x, string(id) AS s FROM range(5);
        CREATE TABLE b AS SELECT id AS k, id % 2 AS y FROM range(5);
        CREATE TABLE facts AS SELECT id % 100 AS day, id % 3000 AS item FROM range(9000);
        CREATE TABLE days AS SELECT id AS day FROM range(100);
        CREATE TABLE items AS SELECT id AS item FROM range(3000))");
  }

  BoundQuery& bind(std::string_view text) { return bound_.emplace(session_, text); }

  std::string pushed(std::string_view text) {
    BoundQuery& bound = bind(text);
    return BoundQuery::shape_of(push_filters(remove_aliases(bound.query).plan, bound.plans()));
  }

  std::string unnested(std::string_view text) {
    BoundQuery& bound = bind(text);
    return BoundQuery::shape_of(unnest_subqueries(remove_aliases(bound.query).plan, bound.plans()));
  }

  BoundQuery& optimized(std::string_view text) {
    BoundQuery& bound = bind(text);
    optimize(bound.query, bound.plans(), true);
    return bound;
  }

 private:
  Session session_;
  std::optional<BoundQuery> bound_;
};

TEST_F(Rules, InlineCommonTablesSharesOnlyWhatIsCostlyAndReadTwice) {
  const auto inlined = [this](std::string_view text) {
    BoundQuery& bound = bind(text);
    inline_common_tables(bound.query, bound.plans());
    return BoundQuery::shape_of(remove_aliases(bound.query).plan);
  };
  EXPECT_EQ(inlined("WITH c AS (SELECT DISTINCT k FROM a) TABLE c"), "Aggregate(a)");
  EXPECT_EQ(inlined("WITH c AS (TABLE a) SELECT * FROM c, c d"), "inner(a, a)");
  EXPECT_EQ(inlined("WITH c AS (SELECT DISTINCT k FROM a) SELECT * FROM c, c d"), "inner(Common, Common)");
}

TEST_F(Rules, UnnestSubqueriesNeedsNoDomainForFilters) {
  EXPECT_EQ(unnested("SELECT k FROM a WHERE EXISTS (SELECT y FROM b WHERE b.k = a.k AND y > x)"), "semi(a, b)");
  EXPECT_EQ(unnested("SELECT * FROM a, LATERAL explode(array(k, x))"), "Generate(Project(a))");
}

TEST_F(Rules, UnnestSubqueriesGroupsByTheDomain) {
  EXPECT_EQ(unnested("SELECT k FROM a WHERE x = (SELECT max(y) FROM b WHERE b.k < a.k)"),
            "Filter(left(Common, left(Common, Project(Aggregate(Filter(inner(b, Common)))))))");
}

TEST_F(Rules, LowerMembershipMakesThreeMarkJoins) {
  BoundQuery& bound = bind("SELECT k FROM a WHERE x NOT IN (SELECT y FROM b)");
  EXPECT_EQ(BoundQuery::shape_of(lower_membership(bound.query.plan, bound.plans())),
            "Filter(Project(mark(mark(mark(a, Common), Common), Common)))");
}

TEST_F(Rules, RemoveAliasesLeavesWhatComputes) {
  EXPECT_EQ(BoundQuery::shape_of(remove_aliases(bind("SELECT j + 1 FROM (SELECT k AS j FROM a)").query).plan),
            "Project(a)");
}

TEST_F(Rules, PushFiltersReachesTheTables) {
  EXPECT_EQ(pushed("SELECT * FROM a, b WHERE a.k = b.k AND y = 1"), "inner(a, Filter(b))");
  EXPECT_EQ(pushed("SELECT * FROM (SELECT x, count(*) FROM a GROUP BY x) WHERE x = 1"),
            "Aggregate(Filter(Project(a)))");
  EXPECT_EQ(pushed("SELECT * FROM (SELECT k FROM a LIMIT 2) WHERE k = 1"), "Filter(Limit(a))");
}

TEST_F(Rules, PushFiltersKnowsWhatOuterJoinsPad) {
  EXPECT_EQ(pushed("SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE y = 1"), "inner(a, Filter(b))");
  EXPECT_EQ(pushed("SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE y IS NULL"), "Filter(left(a, b))");
  EXPECT_EQ(pushed("SELECT * FROM a LEFT JOIN b ON x = 1 AND y = 1"), "left(a, Filter(b))");
}

TEST_F(Rules, PushFiltersTakesAnEqualityOutOfAnOr) {
  BoundQuery& bound =
      optimized("SELECT x FROM a JOIN b ON a.k = b.k AND x = 1 AND y = 0 OR b.k = a.k AND x = 2 AND y = 1");
  EXPECT_EQ(bound.shape(), "inner(Filter(a), Filter(b))");
  EXPECT_EQ(bound.query.plan->as<logical::Join>()->conditions.front()->meaning(), Meaning::equal);
}

TEST_F(Rules, PushFiltersLetsNoConditionFailInARowThatAJoinDrops) {
  EXPECT_EQ(optimized("SELECT a.k FROM a JOIN b ON a.k = b.k + 1 WHERE 4 div a.k > 1").rows(),
            (std::vector<std::string>{"1", "2"}));
}

TEST_F(Rules, FilterCommonTableKeepsWhatAnyReaderWants) {
  BoundQuery& bound = optimized("WITH c AS (SELECT DISTINCT x FROM a) SELECT * FROM c, c d WHERE c.x = 0 AND d.x = 1");
  EXPECT_EQ(BoundQuery::shape_of(bound.plans().common_tables.back().plan), "Aggregate(Filter(a))");
  EXPECT_EQ(bound.rows(), std::vector<std::string>{"0 1"});
}

TEST_F(Rules, DropSortsKeepsAnOrderThatShows) {
  const auto dropped = [this](std::string_view text) {
    return BoundQuery::shape_of(drop_sorts(remove_aliases(bind(text).query).plan));
  };
  EXPECT_EQ(dropped("SELECT max(k) FROM (TABLE a ORDER BY x)"), "Aggregate(a)");
  EXPECT_EQ(dropped("SELECT first(k) FROM (TABLE a ORDER BY x)"), "Aggregate(Sort(a))");
}

TEST_F(Rules, OrderJoinsStreamsTheLargestInputPastTheMostSelective) {
  EXPECT_EQ(
      optimized(
          "SELECT 1 FROM items, days, facts WHERE facts.item = items.item AND facts.day = days.day AND days.day < 50")
          .shape(),
      "Project(inner(inner(facts, Filter(days)), items))");
  EXPECT_EQ(optimized("SELECT day FROM days LEFT SEMI JOIN facts USING (day)").shape(), "right_semi(facts, days)");
}

TEST_F(Rules, OrderJoinsLeavesSmallInputsAsWritten) {
  EXPECT_EQ(optimized("SELECT x FROM a JOIN days ON k = day").shape(), "inner(a, days)");
}

TEST_F(Rules, PruneColumnsDropsWhatNothingReads) {
  BoundQuery& bound = bind("SELECT k FROM (SELECT k, x + 1, max(s) OVER () FROM a)");
  prune_columns(bound.query, bound.plans());
  ASSERT_EQ(bound.shape(), "a");
  EXPECT_EQ(bound.query.plan->as<logical::Scan>()->selection.positions, std::vector<Index>{0});
}

TEST_F(Rules, ComputeBeforeGeneratorsMovesWhatReadsOnlyTheRow) {
  EXPECT_EQ(optimized("SELECT md5(s), e FROM a LATERAL VIEW explode(sequence(0, k)) AS e").shape(),
            "Project(Generate(Project(Project(a))))");
  EXPECT_EQ(optimized("SELECT concat(s, e) FROM a LATERAL VIEW explode(array(s)) AS e").shape(),
            "Project(Generate(Project(a)))");
}

TEST_F(Rules, ComputeBeforeGeneratorsLetsNoValueFailInARowWithoutElements) {
  EXPECT_EQ(optimized("SELECT 4 div int(s) FROM a LATERAL VIEW explode(array_repeat(1, int(k = 2))) AS e").rows(),
            std::vector<std::string>{"2"});
}

TEST_F(Rules, PlaceProjectionsComputesAfterFiltersAndLimits) {
  EXPECT_EQ(
      BoundQuery::shape_of(place_projections(bind("SELECT * FROM (SELECT x, 1 / k FROM a) WHERE x = 1 LIMIT 1").query)),
      "Project(Limit(Filter(a)))");
}

TEST_F(Rules, PushLimitsTellsASortItsRows) {
  EXPECT_EQ(push_limits(bind("TABLE a ORDER BY x LIMIT 2 OFFSET 1").query.plan)->input()->as<logical::Sort>()->wanted,
            3);
}

TEST_F(Rules, PushLimitsEndsADistinctEarly) {
  EXPECT_EQ(optimized("SELECT DISTINCT id % 3 FROM range(1000000000000) LIMIT 2").rows(),
            (std::vector<std::string>{"0", "1"}));
}

}  // namespace
}  // namespace iskra::testing
