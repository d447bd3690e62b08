// A file's footer and its row groups.
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/statistics.h>
#include <sys/stat.h>

#include <tuple>

#include "parts.h"

namespace iskra {
namespace {

using parquet::arrow::SchemaField;

/// Counts Arrow's buffers against a query's budget. Arrow's own allocator would hold on to far more memory than a
/// streaming scan uses, so they come from the system's.
class ChargedPool final : public arrow::ProxyMemoryPool {
 public:
  explicit ChargedPool(ParquetFile::Charge charge)
      : ProxyMemoryPool(arrow::system_memory_pool()), charge_(std::move(charge)) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    return charge_(size) ? ProxyMemoryPool::Allocate(size, alignment, out)
                         : arrow::Status::OutOfMemory("over the limit");
  }
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** out) override {
    return charge_(size - old_size) ? ProxyMemoryPool::Reallocate(old_size, size, alignment, out)
                                    : arrow::Status::OutOfMemory("over the limit");
  }
  void Free(std::uint8_t* buffer, std::int64_t size, std::int64_t alignment) override {
    charge_(-size);
    ProxyMemoryPool::Free(buffer, size, alignment);
  }

 private:
  ParquetFile::Charge charge_;
};

std::unique_ptr<parquet::arrow::FileReader> open_reader(const std::shared_ptr<arrow::io::ReadableFile>& file,
                                                        arrow::MemoryPool* pool,
                                                        std::shared_ptr<parquet::FileMetaData> footer = nullptr) {
  parquet::ReaderProperties pages(pool);
  pages.enable_buffered_stream();
  // What a larger buffer reads ahead is copied twice.
  pages.set_buffer_size(1 << 14);
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties batches(/*use_threads=*/false);
  batches.set_pre_buffer(false);
  batches.set_smallest_decimal_enabled(true);
  batches.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(file, pages, std::move(footer)));
  return checked(builder.memory_pool(pool)->properties(batches)->Build());
}

void add_leaves(const SchemaField& field, const FieldPaths& paths, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  const bool picks_fields = !paths.is_whole && field.field->type()->id() == arrow::Type::STRUCT;
  for (std::size_t i = 0; i < field.children.size(); ++i) {
    if (!picks_fields || paths.reads(i)) add_leaves(field.children[i], picks_fields ? paths.fields[i] : paths, leaves);
  }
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
  ParquetFooter footer{.spark_schema = notes->Get(spark_schema_key).ValueOr(""),
                       .spark_version = notes->Get("org.apache.spark.version").ValueOr(""),
                       .spark_zone = notes->Get("org.apache.spark.timeZone").ValueOr(""),
                       .has_legacy_dates = notes->Contains("org.apache.spark.legacyDateTime")};
  for (int leaf = 0; leaf < file.num_columns(); ++leaf)
    footer.has_int96 |= file.schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
  footer.has_legacy_timestamps =
      footer.has_int96 ? notes->Contains("org.apache.spark.legacyINT96") : footer.has_legacy_dates;

  const parquet::schema::GroupNode& columns = *file.schema()->group_node();
  for (int i = 0; i < columns.field_count(); ++i) footer.foreign_types.emplace_back(foreign_type_in(*columns.field(i)));
  for (int group = 0; group < file.num_row_groups(); ++group) {
    footer.rows_in_groups.push_back(file.RowGroup(group)->num_rows());
    if (footer.rows_in_groups.back() < 0) throw std::runtime_error("a row group has a negative number of rows");
  }
  return footer;
}

/// Arrow's C stream lets no exception through.
class GuardedBatches final : public arrow::RecordBatchReader {
 public:
  explicit GuardedBatches(std::unique_ptr<arrow::RecordBatchReader> batches) : batches_(std::move(batches)) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }
  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override try {
    return batches_->ReadNext(batch);
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }

 private:
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

/// Tells one version of a file from another.
auto stamp_of(const arrow::io::ReadableFile& file) {
  struct stat status{};
  ::fstat(file.file_descriptor(), &status);
  return std::tuple(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

class File final : public ParquetFile {
 public:
  File(const char* path, ArrowSchema* columns) : path_(path) {
    const auto file = checked(arrow::io::ReadableFile::Open(path_, arrow::system_memory_pool()));
    stamp_ = stamp_of(*file);
    const auto reader = open_reader(file, arrow::system_memory_pool());
    metadata_ = reader->parquet_reader()->metadata();
    fields_ = reader->manifest().schema_fields;
    footer = footer_of(*metadata_);

    std::shared_ptr<arrow::Schema> schema;
    check(reader->GetSchema(&schema));
    check(arrow::ExportSchema(*schema, columns));
    int leaf = 0;
    mark_instants(*columns, *metadata_->schema(), leaf);
  }

  [[nodiscard]] std::optional<std::pair<Bound, Bound>> bounds(int group, std::int32_t column) const override try {
    const SchemaField& field = fields_.at(column);
    if (!has_plain_numbers(field, *metadata_->schema()) && !has_texts(field, *metadata_->schema())) return std::nullopt;
    const auto statistics = metadata_->RowGroup(group)->ColumnChunk(field.column_index)->statistics();
    if (!statistics || !statistics->HasMinMax()) return std::nullopt;
    const auto of = [&]<class Typed>(const Typed& typed) {
      return std::pair<Bound, Bound>(std::int64_t{typed.min()}, std::int64_t{typed.max()});
    };
    switch (statistics->physical_type()) {
      case parquet::Type::INT32:
        return of(static_cast<const parquet::Int32Statistics&>(*statistics));
      case parquet::Type::INT64:
        return of(static_cast<const parquet::Int64Statistics&>(*statistics));
      case parquet::Type::BYTE_ARRAY:
        return std::pair<Bound, Bound>(statistics->EncodeMin(), statistics->EncodeMax());
      // The statistics of floating-point numbers leave out NaN, which is the greatest.
      default:
        return std::nullopt;
    }
  } catch (const parquet::ParquetException&) {
    return std::nullopt;
  }

  [[nodiscard]] std::int64_t bytes(int group, std::int32_t column) const override {
    std::vector<int> leaves;
    add_leaves(fields_.at(column), {.is_whole = true}, leaves);
    constexpr std::int64_t most = std::int64_t{1} << 40;
    std::int64_t total = 0;
    for (const int leaf : leaves)
      total +=
          std::clamp<std::int64_t>(metadata_->RowGroup(group)->ColumnChunk(leaf)->total_uncompressed_size(), 0, most);
    return total;
  }

  [[nodiscard]] std::unique_ptr<ParquetGroup> open(int group, Charge charge) const override {
    return std::make_unique<Group>(*this, group, std::move(charge));
  }

 private:
  class Group final : public ParquetGroup {
   public:
    Group(const File& file, int group, Charge charge) : pool_(std::move(charge)), group_(group) {
      const auto opened = checked(arrow::io::ReadableFile::Open(file.path_, &pool_));
      if (stamp_of(*opened) != file.stamp_) throw std::runtime_error("it has changed while it was being read");
      reader_ = open_reader(opened, &pool_, file.metadata_);
      pages_ = reader_->parquet_reader()->RowGroup(group);
    }

    std::unique_ptr<ParquetColumn> column(std::int32_t position) override {
      return open_column(*pages_, field(position));
    }

    void stream(std::span<const Selection> columns, std::int64_t rows_in_batch, ArrowArrayStream* batches) override {
      std::vector<int> leaves;
      for (const auto& [position, paths] : columns) add_leaves(field(position), *paths, leaves);
      reader_->set_batch_size(rows_in_batch);
      check(arrow::ExportRecordBatchReader(
          std::make_shared<GuardedBatches>(checked(reader_->GetRecordBatchReader({group_}, leaves))), batches));
    }

   private:
    [[nodiscard]] const SchemaField& field(std::int32_t position) const {
      return reader_->manifest().schema_fields.at(position);
    }

    ChargedPool pool_;
    int group_;
    std::unique_ptr<parquet::arrow::FileReader> reader_;
    std::shared_ptr<parquet::RowGroupReader> pages_;
  };

  std::string path_;
  decltype(stamp_of(std::declval<arrow::io::ReadableFile>())) stamp_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<SchemaField> fields_;
};

std::shared_ptr<const ParquetFile> open_file(const char* path, ArrowSchema* columns) {
  return std::make_shared<File>(path, columns);
}

}  // namespace
}  // namespace iskra

const iskra::ParquetModule iskra_parquet_module{iskra::open_file, iskra::write_file};
