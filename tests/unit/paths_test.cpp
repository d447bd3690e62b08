// A row's result or error must not depend on the path by which it is computed.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/simd.h"
#include "bind/binder.h"
#include "expr/program.h"
#include "property.h"
#include "random_expression.h"
#include "random_vector.h"
#include "syntax/parse.h"
#include "types/time_zone.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/value_text.h"

namespace iskra::testing {
namespace {

constexpr Index path_rows = 70;

struct Path {
  Index batch_rows = path_rows;
  bool hoists = true;
  bool folds = true;
  bool avx2 = true;
  /// Whether the input is first copied to its plainest layout.
  bool compacts = false;
};

std::vector<std::string> outcomes(const std::string& text, Mode mode, const Schema& schema,
                                  const std::vector<Vector>& columns, Path path) {
  const Options options;
  const Settings settings{mode, TimeZone::utc()};
  Catalog catalog;
  catalog.settings = settings;
  QueryContext context(options);
  Binder binder(catalog, context);
  binder.folds = path.folds;
  const Program program(binder.bind(*parse_expression(text), scope_of(schema)), path.hoists);
  const bool had_avx2 = use_avx2.exchange(use_avx2 && path.avx2);

  std::vector<std::string> results(path_rows);
  for (Index first = 0; first < path_rows; first += path.batch_rows) {
    Arena arena(&context.tracker());
    const Index size = std::min(path.batch_rows, path_rows - first);
    std::vector<Vector> batch;
    for (const Vector& column : columns) {
      batch.push_back(slice(arena, column, first, size));
      if (path.compacts) batch.back() = deep_copy(arena, batch.back());
    }
    EvalContext eval{context, arena, size, batch.data()};
    const Vector values = program.run(eval);
    for (Index row = 0; row < size; ++row) {
      if (eval.failures != nullptr && eval.failures[row] != nullptr) {
        results[first + row] = "!" + std::string(eval.failures[row]->condition);
      } else {
        append_text(results[first + row], cell(values, row), program.type(), TextStyle::golden, *settings.zone);
      }
    }
  }
  use_avx2 = had_avx2;
  return results;
}

TEST(Paths, AgreeOnRandomExpressions) {
  const Type row = parse_type(random_columns);
  const Schema schema(row.fields().begin(), row.fields().end());
  expect_property([&] {
    const std::string text = random_expression(pick, 1 + static_cast<int>(pick(4)));
    const auto mode = static_cast<Mode>(pick(3));
    std::mt19937 random(pick(1000));
    Arena arena;
    std::vector<Vector> columns;
    for (const Field& column : schema) columns.push_back(random_vector(arena, random, column.type, path_rows));

    RC_LOG() << text << '\n';
    const auto expected = outcomes(text, mode, schema, columns, {.batch_rows = 1, .hoists = false, .compacts = true});
    for (const Path& path : {Path{}, Path{.batch_rows = 1}, Path{.batch_rows = 3}, Path{.hoists = false},
                             Path{.avx2 = false}, Path{.compacts = true}}) {
      const auto actual = outcomes(text, mode, schema, columns, path);
      for (Index i = 0; i < path_rows; ++i) RC_ASSERT(actual[i] == expected[i]);
    }
    // As in Spark, an argument that folds to NULL spares the others, so without folding they may fail.
    const auto unfolded = outcomes(text, mode, schema, columns, {.folds = false});
    for (Index i = 0; i < path_rows; ++i) RC_ASSERT(unfolded[i] == expected[i] || unfolded[i].starts_with('!'));
  });
}

TEST(Paths, AgreeWhereABatchHasAShortcut) {
  const Schema schema = {{"n", Kind::int64}, {"x", Kind::float64}, {"s", Kind::string}, {"t", Kind::string}};
  // The edges of `x` are left out, and so is all that is not ASCII in `s`, since those turn a shortcut off.
  const std::string x = "if(abs(x) < 9, x * 1.25D, 0.5D)";
  const std::string s = "replace(s, 'żółw', '')";
  const std::vector<std::string> texts = {
      "array(n % 1, n % 7, pmod(n, 7), n div 7, n div 1, n % -3)",
      "array(n % 9223372036854775807, n div 4611686018427387905, pmod(n, 4294967297))",
      "array(cast(" + x + " AS DECIMAL(4,2)), cast(x AS DECIMAL(4,2)))",
      "cast(" + x + " AS DECIMAL(2,2))",
      "array(length(" + s + "), length(s), instr(" + s + ", 'e'), instr(s, 'w'))",
      "array(substr(" + s + ", int(n % 9), 13), right(" + s + ", int(n % 9)), left(s, 2))",
      "array(contains(s, 'prefix, o'), if(n > 2, t LIKE '%ł%', NULL))",
      "array(concat_ws(t, s, NULL, 'x', t), concat_ws('-', s), concat_ws('-'))"};
  expect_property([&] {
    const std::string& text = texts[pick(texts.size())];
    const auto mode = static_cast<Mode>(pick(3));
    std::mt19937 random(pick(1000));
    Arena arena;
    std::vector<Vector> columns;
    for (const Field& column : schema) columns.push_back(random_vector(arena, random, column.type, path_rows));

    RC_LOG() << text << '\n';
    const auto expected = outcomes(text, mode, schema, columns, {.batch_rows = 1});
    for (const Path& path : {Path{}, Path{.avx2 = false}, Path{.compacts = true}})
      RC_ASSERT(outcomes(text, mode, schema, columns, path) == expected);
  });
}

TEST(Paths, AgreeOnDictionaries) {
  constexpr Index entry_count = 9;
  const Schema schema = {{"s", Kind::string}, {"t", Kind::string}};
  expect_property([&] {
    constexpr auto texts = std::to_array<std::string_view>({"s",
                                                            "s = 'a'",
                                                            "'b' < s",
                                                            "s = t",
                                                            "upper(s) LIKE 'A%'",
                                                            "int(s)",
                                                            "int(trim(s)) + 1",
                                                            "try_cast(s AS INT)",
                                                            "if(s IN ('1', '-7'), int(s), 0)",
                                                            "s IS NULL",
                                                            "coalesce(s, t)",
                                                            "s || NULL",
                                                            "s || '!'",
                                                            "s <=> 'a'",
                                                            "length(t) > 1 AND int(s) > 0",
                                                            "split(s, ' ')",
                                                            "named_struct('a', s)",
                                                            "concat_ws('-', s, 'x')",
                                                            "transform(array(1, 2), x -> repeat(s, x))",
                                                            "s IN ('a', 'b', '1', '2', '3', NULL)",
                                                            "hash(lower(s))"});
    const std::string text(texts[pick(texts.size())]);
    const auto mode = static_cast<Mode>(pick(3));
    std::mt19937 random(pick(1000));
    Arena arena;
    std::vector<Vector> dictionaries;
    std::vector<Vector> flat;
    for (const Field& column : schema) {
      const Vector entries = random_vector(arena, random, column.type, entry_count);
      const std::span positions(arena.allocate<Index>(path_rows), path_rows);
      std::ranges::generate(positions, [&] { return static_cast<Index>(random() % entry_count); });
      const Mask valid = random_vector(arena, random, Kind::int8, path_rows).valid;
      dictionaries.push_back(dictionary_vector(arena, entries, positions, valid));
      flat.push_back(gather(arena, entries, positions, valid));
    }

    RC_LOG() << text << '\n';
    const auto expected = outcomes(text, mode, schema, flat, {});
    for (const Path& path : {Path{}, Path{.batch_rows = 50}, Path{.compacts = true}}) {
      RC_ASSERT(outcomes(text, mode, schema, dictionaries, path) == expected);
    }
  });
}

}  // namespace
}  // namespace iskra::testing
