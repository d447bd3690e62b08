#include "io/parquet/write.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <exception>

#include "formats/type_json.h"
#include "io/parquet/contents.h"
#include "vector/arrow/export.h"

namespace iskra::inline io {
namespace {

Schema fields_of(const Type& record) { return {record.fields().begin(), record.fields().end()}; }

/// Carries an exception past the module, which sees only that something failed.
struct Writing {
  BatchStream& rows;
  const TextSink& sink;
  std::exception_ptr error;
};

class StoredRows final : public BatchStream {
 public:
  explicit StoredRows(Writing& writing)
      : writing_(writing), schema_(fields_of(as_stored(Type::structure(writing.rows.schema())))) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override {
    try {
      return writing_.rows.next();
    } catch (...) {
      writing_.error = std::current_exception();
      throw;
    }
  }

 private:
  Writing& writing_;
  Schema schema_;
};

bool take_bytes(void* context, const char* bytes, std::size_t size) {
  auto& writing = *static_cast<Writing*>(context);
  try {
    if (!writing.error) writing.sink({bytes, size});
  } catch (...) {
    writing.error = std::current_exception();
  }
  return !writing.error;
}

}  // namespace

void write_parquet(BatchStream& rows, const TextSink& sink) {
  for (const Field& column : rows.schema()) {
    if (!column.type.contains(Kind::interval)) continue;
    throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                fmt::format("Parquet cannot hold the column `{}` of type {}.", column.name, column.type.to_sql()));
  }
  const Type type = Type::structure(rows.schema());
  std::string spark_schema = type_to_json(type);
  if (!tells_more(spark_schema)) spark_schema.clear();
  const ParquetModule& parquet = parquet_module();
  Writing writing{rows, sink, nullptr};
  ArrowArrayStream stream = export_stream(std::make_unique<StoredRows>(writing));
  try {
    parquet.write(&stream, spark_schema.c_str(), take_bytes, &writing);
  } catch (const std::exception& error) {
    if (writing.error) std::rethrow_exception(writing.error);
    throw Error("FAILED_WRITE_FILE", fmt::format("Cannot write Parquet: {}", error.what()));
  }
}

}  // namespace iskra::inline io
