// A value that is written and read again is the same.
#include <fmt/format.h>

#include <array>

#include "bind/binder.h"
#include "expr/program.h"
#include "property.h"
#include "random_vector.h"
#include "syntax/parse.h"
#include "types/time_zone.h"
#include "vector/arrow/export.h"
#include "vector/arrow/import.h"
#include "vector/compare.h"

namespace iskra::testing {
namespace {

constexpr Index trip_rows = 40;

constexpr std::array<std::string_view, 12> scalar_types = {"INT",
                                                           "BOOLEAN",
                                                           "TINYINT",
                                                           "BIGINT",
                                                           "FLOAT",
                                                           "DOUBLE",
                                                           "DECIMAL(20, 3)",
                                                           "STRING",
                                                           "DATE",
                                                           "TIMESTAMP_NTZ",
                                                           "INTERVAL YEAR TO MONTH",
                                                           "INTERVAL DAY TO SECOND"};

std::string random_type(int depth) {
  if (depth == 0 || pick(2) == 0) return std::string(scalar_types[pick(scalar_types.size() - 3)]);
  if (pick(2) == 0) return fmt::format("ARRAY<{}>", random_type(depth - 1));
  const std::string first = random_type(depth - 1);
  return fmt::format("STRUCT<p: {}, q: {}>", first, random_type(depth - 1));
}

/// `there_and_back` reads `x`, and `{0}` in it stands for the type.
void expect_unchanged(const std::string& type_text, std::string_view there_and_back) {
  const Options options;
  const Settings settings{Mode::ansi, TimeZone::named("Asia/Kolkata")};
  Catalog catalog;
  catalog.settings = settings;
  QueryContext context(options);
  Arena arena;
  std::mt19937 random(pick(1000));
  const Type type = parse_type(type_text);
  const Vector values = random_vector(arena, random, type, trip_rows);
  const std::string text = fmt::format(fmt::runtime(there_and_back), type_text);
  RC_LOG() << text << '\n';
  const Program program(Binder(catalog, context).bind(*parse_expression(text), scope_of({{"x", type}})));
  const Vector results = program.run(context, arena, {&values, 1}, trip_rows);
  for (Index row = 0; row < trip_rows; ++row) RC_ASSERT(equal({&values, row}, {&results, row}));
}

TEST(RoundTrip, ThroughString) {
  expect_property(
      [] { expect_unchanged(std::string(scalar_types[pick(scalar_types.size())]), "CAST(string(x) AS {0})"); });
}

TEST(RoundTrip, ThroughJson) {
  expect_property([] { expect_unchanged(random_type(3), "from_json(to_json(struct(x)), 'x {0}').x"); });
}

TEST(RoundTrip, ThroughCsv) {
  expect_property([] {
    // By default Spark trims what it writes, and reads the empty string as NULL.
    const std::string options =
        "map('nullValue', 'none', 'ignoreLeadingWhiteSpace', 'false', 'ignoreTrailingWhiteSpace', 'false')";
    expect_unchanged(random_type(0),
                     "from_csv(to_csv(struct(1, x), " + options + "), 'n INT, x {0}', " + options + ").x");
  });
}

TEST(RoundTrip, ThroughArrow) {
  expect_property([] {
    Arena arena;
    std::mt19937 random(pick(1000));
    const Type type = parse_type(pick(4) == 0 ? fmt::format("MAP<INT, {}>", random_type(2)) : random_type(3));
    const Vector values = random_vector(arena, random, type, trip_rows);
    ArrowOwner<ArrowSchema> schema;
    ArrowOwner<ArrowArray> array;
    *schema = export_field({"x", type});
    *array = export_vector(values, type, nullptr);
    RC_ASSERT(import_field(*schema).type == type);
    const Vector results = import_vector(arena, *schema, *array);
    for (Index row = 0; row < trip_rows; ++row) RC_ASSERT(equal({&values, row}, {&results, row}));
  });
}

}  // namespace
}  // namespace iskra::testing
