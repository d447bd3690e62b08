#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include "condition.h"

namespace iskra {
namespace {

TEST(Table, HoldsRowsAcrossBatches) {
  Table table("id INT, tags ARRAY<STRING>");
  for (int id = 0; id < 9000; ++id) table.append({id, Value::array({std::to_string(id)})});
  EXPECT_EQ(table.size(), 9000U);
  for (const int id : {0, 4095, 4096, 8999}) EXPECT_EQ(table.column("TAGS")[id][0], std::to_string(id));
  EXPECT_EQ(table.row(5).to_string(), "{5, [5]}");
  EXPECT_CONDITION("INVALID_ARRAY_INDEX", table.column(0)[9000]);
  EXPECT_CONDITION("UNRESOLVED_COLUMN", table.column("tag"));
  EXPECT_CONDITION("UNRESOLVED_COLUMN", table.column(2));
}

TEST(Table, IsUnchangedByAWrongRow) {
  Table table("a ARRAY<INT>, b INT");
  table.append({Value::array({1}), 1});
  EXPECT_CONDITION("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", table.append({Value::array({2}), "two"}));
  EXPECT_CONDITION("NUM_COLUMNS_MISMATCH", table.append({nullptr}));
  table.append({Value::array({3}), 3});
  EXPECT_CONDITION("CAST_OVERFLOW", table.append({nullptr, 1LL << 40}));
  EXPECT_EQ(table.to_string(), "+---+---+\n|a  |b  |\n+---+---+\n|[1]|1  |\n|[3]|3  |\n+---+---+\n");
}

TEST(Table, CopiesAndColumnsAreSnapshots) {
  Table table("id INT");
  table.append({1});
  const Column column = table.column(0);
  Table copy = table;
  table.append({2});
  copy.append({3});
  EXPECT_EQ(column.size(), 1U);
  EXPECT_EQ(table.column(0)[1], 2);
  EXPECT_EQ(copy.column(0)[1], 3);
}

TEST(Table, NeedsNamedColumns) { EXPECT_CONDITION("INVALID_SCHEMA.NON_STRUCT_TYPE", Table("ARRAY<INT>")); }

TEST(Table, GoesThroughArrowAndBack) {
  const Table table = Context().sql("SELECT id, map('k', array(id / 2, NULL)) AS m FROM range(5000)");
  ArrowArrayStream stream = table.to_arrow();
  EXPECT_EQ(Table::from_arrow(stream).to_string(), table.to_string());
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_CONDITION("MALFORMED_ARROW_DATA", Table::from_arrow(stream));
}

}  // namespace
}  // namespace iskra
