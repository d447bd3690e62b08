// The hash table and the sorter, beside plain comparisons of the same values.
#include <algorithm>
#include <numeric>

#include "property.h"
#include "random_vector.h"
#include "syntax/parse.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/hash_table.h"
#include "vector/sorter.h"

namespace iskra::testing {
namespace {

constexpr Index row_count = 300;

/// Two random key columns.
struct Keys {
  Keys() {
    const Type all =
        parse_type("a INT, b BIGINT, c DOUBLE, d STRING, e DECIMAL(30, 2), f ARRAY<INT>, g STRUCT<x: STRING>");
    std::mt19937 random(pick(1000));
    for (int i = 0; i < 2; ++i) {
      schema.push_back(all.fields()[pick(all.fields().size())]);
      columns.push_back(expand(arena, random_vector(arena, random, schema.back().type, row_count)));
    }
  }

  [[nodiscard]] int order(Index left, Index right, Direction direction = {}) const {
    const int first = compare({&columns[0], left}, {&columns[0], right}, direction);
    return first != 0 ? first : compare({&columns[1], left}, {&columns[1], right}, direction);
  }

  Arena arena;
  Schema schema;
  std::vector<Vector> columns;
};

TEST(HashTable, NumbersDistinctKeysInTheOrderOfTheirFirstRows) {
  expect_property([] {
    Keys keys;
    HashTable table(keys.schema, nullptr);
    RC_ASSERT(table.find(keys.arena, keys.columns, row_count)[0] == HashTable::absent);
    const Index* groups = table.insert(keys.arena, keys.columns, row_count);
    const Index* found = table.find(keys.arena, keys.columns, row_count);
    std::vector<Index> first_rows;
    for (Index row = 0; row < row_count; ++row) {
      const auto same = std::ranges::find_if(first_rows, [&](Index first) { return keys.order(first, row) == 0; });
      RC_ASSERT(groups[row] == same - first_rows.begin() && found[row] == groups[row]);
      if (same == first_rows.end()) first_rows.push_back(row);
    }
    RC_ASSERT(std::ranges::equal(table.added_rows(), first_rows));
  });
}

TEST(Sorter, SortsStablyByEachKeyInTurn) {
  expect_property([] {
    const Keys keys;
    const Direction direction{pick(2) == 1, pick(2) == 1};
    const Options options;
    QueryContext context(options);
    Sorter sorter(context, row_count);
    for (const Vector& column : keys.columns) sorter.refine(column, direction);
    std::vector<Index> expected(row_count);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, [&](Index left, Index right) { return keys.order(left, right, direction) < 0; });
    RC_ASSERT(std::ranges::equal(sorter.order(), expected));
  });
}

}  // namespace
}  // namespace iskra::testing
