// The C interfaces, with Arrow C++ on the other side.
#include <arrow/api.h>
#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <gtest/gtest.h>
#include <iskra/iskra.h>

namespace iskra {
namespace {

using ArrayPtr = std::shared_ptr<arrow::Array>;

ArrayPtr from_json(const std::shared_ptr<arrow::DataType>& type, const std::string& json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

Table table_of(const ArrayPtr& array) {
  const auto batch = arrow::RecordBatch::Make(arrow::schema({{"x", array->type()}}), array->length(), {array});
  ArrowSchema schema{};
  ArrowArray exported{};
  EXPECT_TRUE(arrow::ExportRecordBatch(*batch, &exported, &schema).ok());
  const Table table = Table::from_arrow(schema, exported);
  schema.release(&schema);
  return table;
}

ArrayPtr array_of(const Column& column) {
  ArrowArrayStream stream = column.to_arrow();
  const auto chunks = arrow::ImportChunkedArray(&stream).ValueOrDie();
  EXPECT_TRUE(chunks->ValidateFull().ok());
  return chunks->chunk(0);
}

TEST(Arrow, SharesFixedWidthData) {
  const ArrayPtr given = from_json(arrow::int64(), "[1, 2, 3]");
  EXPECT_EQ(array_of(table_of(given).column(0))->data()->GetValues<std::int64_t>(1),
            given->data()->GetValues<std::int64_t>(1));
}

TEST(Arrow, ReadsSlicesOfEveryLayout) {
  const std::string texts = R"(["skipped", "longer than twelve bytes", null, ""])";
  for (const auto& type :
       {arrow::utf8(), arrow::large_utf8(), arrow::utf8_view(), arrow::dictionary(arrow::int8(), arrow::utf8())}) {
    const Column column = table_of(from_json(type, texts)->Slice(1)).column(0);
    EXPECT_TRUE(array_of(column)->ToString() == from_json(arrow::utf8(), texts)->Slice(1)->ToString()) << *type;
  }
  const Expression total = Context().compile("aggregate(x, 0, (sum, n) -> sum + coalesce(n, 0))", "x ARRAY<INT>");
  for (const auto& type : {arrow::list(arrow::int32()), arrow::large_list(arrow::int32()),
                           arrow::list_view(arrow::int32()), arrow::fixed_size_list(arrow::int32(), 2)}) {
    const Table table = table_of(from_json(type, "[[9, 9], [1, 2], null, [null, 5]]")->Slice(1));
    EXPECT_TRUE(array_of(total.evaluate(table))->Equals(from_json(arrow::int32(), "[3, null, 5]"))) << *type;
  }
}

TEST(Arrow, StreamsAQuery) {
  ArrowArrayStream stream = Context().stream(
      "SELECT id, map(id, struct(string(id), id % 2 = 0)) AS m, date_add(DATE'2024-01-01', 1) AS day, 1.50 AS price "
      "FROM range(10000)");
  const auto table = arrow::ImportRecordBatchReader(&stream).ValueOrDie()->ToTable().ValueOrDie();
  EXPECT_TRUE(table->ValidateFull().ok());
  EXPECT_EQ(table->num_rows(), 10'000);
  ASSERT_TRUE(arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(table), &stream).ok());
  EXPECT_EQ(Table::from_arrow(stream).row(9999).to_string(), "{9999, {9999 -> {9999, false}}, 2024-01-02, 1.50}");
}

TEST(Arrow, AnExpressionReadsItsColumnsOfAStream) {
  ArrowArrayStream stream = Context().stream("SELECT array(string(id)) AS unread, int(id) AS N FROM range(10000)");
  const Column twice = Context().compile("n * 2", "n BIGINT").evaluate(stream);
  EXPECT_EQ(stream.release, nullptr);
  ASSERT_EQ(twice.size(), 10'000U);
  EXPECT_EQ(twice[9999], 19998);
}

TEST(Arrow, GivesAStreamsErrorToItsReader) {
  ArrowArrayStream stream = Context().stream("SELECT 1 / id FROM range(3)");
  const arrow::Status status = arrow::ImportRecordBatchReader(&stream).ValueOrDie()->ToTable().status();
  EXPECT_NE(status.message().find("DIVIDE_BY_ZERO"), std::string::npos);
}

}  // namespace
}  // namespace iskra
