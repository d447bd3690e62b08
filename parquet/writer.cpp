#include <arrow/c/bridge.h>
#include <arrow/extension/parquet_variant.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include "parts.h"

namespace iskra {
namespace {

/// The writer holds one row group in memory.
constexpr std::int64_t bytes_in_row_group = 64 << 20;

class SinkStream final : public arrow::io::OutputStream {
 public:
  SinkStream(ParquetModule::Sink sink, void* context) : sink_(sink), context_(context) {}

  using OutputStream::Write;
  arrow::Status Write(const void* bytes, std::int64_t size) override {
    position_ += size;
    const bool taken = sink_(context_, static_cast<const char*>(bytes), static_cast<std::size_t>(size));
    return taken ? arrow::Status::OK() : arrow::Status::IOError("the output failed");
  }
  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  [[nodiscard]] bool closed() const override { return closed_; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

 private:
  ParquetModule::Sink sink_;
  void* context_;
  std::int64_t position_ = 0;
  bool closed_ = false;
};

arrow::Result<std::shared_ptr<parquet::WriterProperties>> properties_for(const arrow::Schema& schema) {
  parquet::WriterProperties::Builder properties;
  properties.memory_pool(arrow::system_memory_pool())->compression(parquet::Compression::SNAPPY);
  properties.enable_store_decimal_as_integer()->enable_page_checksum();
  // Arrow leaves NaN out of a maximum. Spark counts it as the greatest number, and would skip the rows that have it.
  std::shared_ptr<parquet::SchemaDescriptor> stored;
  ARROW_RETURN_NOT_OK(parquet::arrow::ToParquetSchema(&schema, *properties.build(), &stored));
  for (int leaf = 0; leaf < stored->num_columns(); ++leaf) {
    const parquet::ColumnDescriptor& column = *stored->Column(leaf);
    if (column.physical_type() != parquet::Type::FLOAT && column.physical_type() != parquet::Type::DOUBLE) continue;
    properties.disable_statistics(column.path())->disable_write_page_index(column.path());
  }
  return properties.build();
}

/// Arrow marks a struct as Parquet's VARIANT only if it knows the extension type. It may know it already.
void register_variant() {
  const auto storage = arrow::struct_({arrow::field("metadata", arrow::binary(), /*nullable=*/false),
                                       arrow::field("value", arrow::binary(), /*nullable=*/false)});
  static_cast<void>(arrow::RegisterExtensionType(std::make_shared<arrow::extension::VariantExtensionType>(storage)));
}

}  // namespace

void write_file(ArrowArrayStream* stream, const char* spark_schema, ParquetModule::Sink sink, void* context) {
  register_variant();
  const auto batches = checked(arrow::ImportRecordBatchReader(stream));
  const auto writer = checked(parquet::arrow::FileWriter::Open(*batches->schema(), arrow::system_memory_pool(),
                                                               std::make_shared<SinkStream>(sink, context),
                                                               checked(properties_for(*batches->schema()))));
  std::int64_t held = 0;
  for (const auto& next : *batches) {
    const auto batch = checked(next);
    if (held > bytes_in_row_group) {
      check(writer->NewBufferedRowGroup());
      held = 0;
    }
    held += arrow::util::TotalBufferSize(*batch);
    check(writer->WriteRecordBatch(*batch));
  }
  if (*spark_schema != '\0')
    check(writer->AddKeyValueMetadata(arrow::key_value_metadata({spark_schema_key}, {spark_schema})));
  check(writer->Close());
}

}  // namespace iskra
