// The hash table and the sorter, beside plain comparisons of the same values.
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>
#include <optional>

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

TEST(HashTable, KeepsItsGroupsWhileIntegersCrowdAndSpread) {
  expect_property([] {
    using Limits = std::numeric_limits<std::int64_t>;
    const std::int64_t base = std::array<std::int64_t, 3>{Limits::min(), -500, Limits::max() - 500}.at(pick(3));
    std::mt19937_64 random(pick(1000));
    HashTable table({{"", Kind::int64}}, nullptr);
    std::map<std::optional<std::int64_t>, Index> expected;
    for (int batch = 0; batch < 6; ++batch) {
      Arena arena;
      const auto rows = static_cast<Index>(pick(row_count));
      const std::uint64_t spread = std::uint64_t{1} << pick(pick(4) == 0 ? 64 : 14);
      std::vector<std::int64_t> numbers(rows);
      // The sum may wrap.
      std::ranges::generate(numbers, [&] { return static_cast<std::int64_t>(base + random() % spread); });
      if (pick(2) == 0) std::ranges::sort(numbers);
      std::mt19937 for_nulls(batch + pick(1000));
      const Vector key = flat_vector(numbers.data(), rows, random_vector(arena, for_nulls, Kind::int8, rows).valid);
      const auto value = [&](Index row) { return key.is_null(row) ? std::nullopt : std::optional(numbers[row]); };

      const Index* ascending = table.insert_ascending(arena, {&key, 1}, rows);
      const Index* groups = ascending != nullptr ? ascending : table.insert(arena, {&key, 1}, rows);
      for (Index row = 0; row < rows; ++row)
        RC_ASSERT(groups[row] == expected.try_emplace(value(row), static_cast<Index>(expected.size())).first->second);
      if (ascending != nullptr) continue;
      for (std::int64_t& number : numbers) number ^= static_cast<std::int64_t>(random() % 4096);
      const Index* found = table.find(arena, {&key, 1}, rows);
      for (Index row = 0; row < rows; ++row)
        RC_ASSERT(found[row] == (expected.contains(value(row)) ? expected[value(row)] : HashTable::absent));
    }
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
    std::ranges::iota(expected, 0);
    std::ranges::stable_sort(expected, [&](Index left, Index right) { return keys.order(left, right, direction) < 0; });
    RC_ASSERT(std::ranges::equal(sorter.order(), expected));
  });
}

}  // namespace
}  // namespace iskra::testing
