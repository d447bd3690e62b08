// The only code that sees Arrow C++.
#include <arrow/c/bridge.h>
#include <arrow/extension/parquet_variant.h>
#include <arrow/io/file.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <array>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <algorithm>
#include "io/parquet_module.h"

namespace iskra {
namespace {

using parquet::arrow::FileReader;

constexpr const char* spark_schema_key = "org.apache.spark.sql.parquet.row.metadata";
constexpr std::int64_t rows_in_batch = 4096;
/// The writer holds one row group in memory.
constexpr std::int64_t bytes_in_row_group = 64 << 20;

/// Arrow's own allocator holds on to far more memory than a streaming scan uses.
arrow::MemoryPool* pool() { return arrow::system_memory_pool(); }

/// No exception may cross the module's boundary.
template <class Work>
const char* guarded(Work work) noexcept {
  thread_local std::string message;
  try {
    const arrow::Status status = work();
    if (status.ok()) return nullptr;
    message = status.message();
  } catch (const std::exception& error) {
    message = error.what();
  }
  return message.c_str();
}

/// Whether all of a column chunk's values come from one small dictionary. Arrow copies that for every batch.
bool has_small_dictionary(parquet::RowGroupReader& group, int leaf) {
  constexpr std::int64_t most_bytes = 32 << 10;
  constexpr std::int64_t most_entries = rows_in_batch / 4;
  const auto chunk = group.metadata()->ColumnChunk(leaf);
  const auto is_plain_data = [](const parquet::PageEncodingStats& pages) {
    return pages.page_type != parquet::PageType::DICTIONARY_PAGE &&
           pages.encoding != parquet::Encoding::RLE_DICTIONARY && pages.encoding != parquet::Encoding::PLAIN_DICTIONARY;
  };
  if (!chunk->has_dictionary_page() || chunk->data_page_offset() - chunk->dictionary_page_offset() > most_bytes ||
      chunk->encoding_stats().empty() || std::ranges::any_of(chunk->encoding_stats(), is_plain_data)) {
    return false;
  }
  const auto pages = group.GetColumnPageReader(leaf);
  const auto page = pages->NextPage();
  return page != nullptr && page->type() == parquet::PageType::DICTIONARY_PAGE && page->size() <= most_bytes &&
         static_cast<const parquet::DictionaryPage&>(*page).num_values() <= most_entries;
}

/// Has the columns of texts at these positions read as dictionaries, where they are stored as small ones.
void keep_dictionaries(parquet::ParquetFileReader& file, std::span<const std::int32_t> positions,
                       parquet::ArrowReaderProperties& batches) {
  const parquet::SchemaDescriptor& schema = *file.metadata()->schema();
  for (const int position : positions) {
    if (position >= schema.group_node()->field_count()) continue;
    const parquet::schema::Node& column = *schema.group_node()->field(position);
    if (!column.is_primitive() || column.is_repeated() || !column.logical_type()->is_string()) continue;
    const int leaf = schema.ColumnIndex(column);
    bool is_small = true;
    for (int group = 0; is_small && group < file.metadata()->num_row_groups(); ++group) {
      is_small = has_small_dictionary(*file.RowGroup(group), leaf);
    }
    batches.set_read_dictionary(leaf, is_small);
  }
}

/// `positions` has the columns that will be read.
arrow::Result<std::unique_ptr<FileReader>> open_reader(const char* path, std::span<const std::int32_t> positions = {}) {
  parquet::ReaderProperties pages(pool());
  pages.enable_buffered_stream();
  pages.set_buffer_size(1 << 16);
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties batches(/*use_threads=*/false);
  batches.set_pre_buffer(false);
  batches.set_smallest_decimal_enabled(true);
  batches.set_batch_size(rows_in_batch);
  batches.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);

  ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::ReadableFile::Open(path, pool()));
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(file, pages));
  keep_dictionaries(*builder.raw_reader(), positions, batches);
  return builder.memory_pool(pool())->properties(batches)->Build();
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

/// Spark's INT96 timestamps are instants, but Arrow gives them no zone.
void mark_instants(ArrowSchema& schema, const parquet::SchemaDescriptor& file, int& leaf) {
  for (ArrowSchema* child : std::span(schema.children, schema.n_children)) mark_instants(*child, file, leaf);
  if (schema.n_children > 0 || leaf >= file.num_columns()) return;
  if (file.Column(leaf++)->physical_type() == parquet::Type::INT96) schema.format = "tsu:UTC";
}

const char* foreign_type_in(const parquet::schema::Node& node) {
  const parquet::LogicalType& type = *node.logical_type();
  if (type.is_variant()) return "VARIANT";
  if (type.is_geometry()) return "GEOMETRY";
  if (type.is_geography()) return "GEOGRAPHY";
  if (type.is_interval()) return "INTERVAL";
  const auto* group = dynamic_cast<const parquet::schema::GroupNode*>(&node);
  for (int i = 0; group != nullptr && i < group->field_count(); ++i) {
    if (const char* found = foreign_type_in(*group->field(i)); *found != '\0') return found;
  }
  return "";
}

ParquetFooter footer_of(const parquet::FileMetaData& file) {
  const auto notes =
      file.key_value_metadata() ? file.key_value_metadata() : std::make_shared<arrow::KeyValueMetadata>();
  thread_local std::array<std::string, 3> texts;
  texts = {notes->Get(spark_schema_key).ValueOr(""), notes->Get("org.apache.spark.version").ValueOr(""),
           notes->Get("org.apache.spark.timeZone").ValueOr("")};
  thread_local std::vector<const char*> foreign_types;
  foreign_types.clear();
  const parquet::schema::GroupNode& columns = *file.schema()->group_node();
  for (int i = 0; i < columns.field_count(); ++i) foreign_types.push_back(foreign_type_in(*columns.field(i)));
  bool has_int96 = false;
  for (int leaf = 0; leaf < file.num_columns(); ++leaf) {
    has_int96 |= file.schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
  }
  const bool has_legacy_dates = notes->Contains("org.apache.spark.legacyDateTime");
  return {.spark_schema = texts[0].c_str(),
          .spark_version = texts[1].c_str(),
          .spark_zone = texts[2].c_str(),
          .has_legacy_dates = has_legacy_dates,
          .has_legacy_timestamps = has_int96 ? notes->Contains("org.apache.spark.legacyINT96") : has_legacy_dates,
          .has_int96 = has_int96,
          .foreign_types = foreign_types.data()};
}

const char* describe(const char* path, ArrowSchema* columns, ParquetFooter* footer) {
  return guarded([&] {
    ARROW_ASSIGN_OR_RAISE(const auto reader, open_reader(path));
    std::shared_ptr<arrow::Schema> schema;
    ARROW_RETURN_NOT_OK(reader->GetSchema(&schema));
    ARROW_RETURN_NOT_OK(arrow::ExportSchema(*schema, columns));
    const auto metadata = reader->parquet_reader()->metadata();
    int leaf = 0;
    mark_instants(*columns, *metadata->schema(), leaf);
    *footer = footer_of(*metadata);
    return arrow::Status::OK();
  });
}

/// Arrow's batches, with the reader that they need.
class Batches final : public arrow::RecordBatchReader {
 public:
  Batches(std::unique_ptr<FileReader> file, std::unique_ptr<arrow::RecordBatchReader> batches)
      : file_(std::move(file)), batches_(std::move(batches)) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }
  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    const char* message = guarded([&] { return batches_->ReadNext(batch); });
    return message == nullptr ? arrow::Status::OK() : arrow::Status::IOError(message);
  }

 private:
  std::unique_ptr<FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

const char* read(const char* path, const std::int32_t* positions, std::size_t count, ArrowArrayStream* out,
                 std::int64_t* rows) {
  return guarded([&] {
    ARROW_ASSIGN_OR_RAISE(auto reader, open_reader(path, {positions, count}));
    std::vector<int> leaves;
    for (const int position : std::span(positions, count)) {
      add_leaves(reader->manifest().schema_fields.at(position), leaves);
    }
    std::vector<int> groups(reader->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    *rows = reader->parquet_reader()->metadata()->num_rows();
    ARROW_ASSIGN_OR_RAISE(auto batches, reader->GetRecordBatchReader(groups, leaves));
    return arrow::ExportRecordBatchReader(std::make_shared<Batches>(std::move(reader), std::move(batches)), out);
  });
}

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
  properties.memory_pool(pool())->compression(parquet::Compression::SNAPPY);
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

const char* write(ArrowArrayStream* stream, const char* spark_schema, ParquetModule::Sink sink, void* context) {
  return guarded([&] {
    register_variant();
    ARROW_ASSIGN_OR_RAISE(const auto batches, arrow::ImportRecordBatchReader(stream));
    ARROW_ASSIGN_OR_RAISE(const auto properties, properties_for(*batches->schema()));
    ARROW_ASSIGN_OR_RAISE(const auto writer,
                          parquet::arrow::FileWriter::Open(*batches->schema(), pool(),
                                                           std::make_shared<SinkStream>(sink, context), properties));
    std::int64_t held = 0;
    for (const auto& next : *batches) {
      ARROW_ASSIGN_OR_RAISE(const auto batch, next);
      if (held > bytes_in_row_group) {
        ARROW_RETURN_NOT_OK(writer->NewBufferedRowGroup());
        held = 0;
      }
      held += arrow::util::TotalBufferSize(*batch);
      ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*batch));
    }
    if (*spark_schema != '\0') {
      ARROW_RETURN_NOT_OK(writer->AddKeyValueMetadata(arrow::key_value_metadata({spark_schema_key}, {spark_schema})));
    }
    return writer->Close();
  });
}

}  // namespace
}  // namespace iskra

const iskra::ParquetModule iskra_parquet_module{iskra::describe, iskra::read, iskra::write};
