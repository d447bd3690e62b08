#include "io/parquet.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <exception>

#include "base/error.h"
#include "base/names.h"
#include "formats/type_json.h"
#include "io/parquet_module.h"
#include "io/part_format.h"
#include "vector/arrow/export.h"
#include "vector/arrow/import.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;

const ParquetModule& load_module() {
  // The loader reads $ORIGIN as the folder of the calling binary: the program or the library.
  std::string reasons;
  for (const char* path : {"$ORIGIN/libiskra_parquet.so", "$ORIGIN/../lib/libiskra_parquet.so"}) {
    void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void* module = library == nullptr ? nullptr : dlsym(library, "iskra_parquet_module");
    if (module != nullptr) return *static_cast<const ParquetModule*>(module);
    reasons += fmt::format("\n{}", dlerror());
  }
  throw not_implemented("Parquet without the module libiskra_parquet.so", {},
                        "It is built where Arrow C++ is installed." + reasons);
}

const ParquetModule& module() {
  static const ParquetModule& loaded = load_module();
  return loaded;
}

void check_read(const char* message, const fs::path& path) {
  if (message == nullptr) return;
  throw Error("FAILED_READ_FILE.PARQUET", fmt::format("Cannot read {} as Parquet: {}", path.native(), message));
}

/// Parquet has no type for Spark's intervals, so Spark stores their counts and names them in its own schema.
Type as_stored(const Type& type) {
  if (type.is_ansi_interval()) return type.is(Kind::year_month) ? Kind::int32 : Kind::int64;
  if (type.is(Kind::string)) return Kind::string;
  if (!type.is_nested()) return type;
  if (type.is(Kind::array)) return Type::array(as_stored(type.element()));
  if (type.is(Kind::map)) return Type::map(as_stored(type.key()), as_stored(type.value()));
  Schema fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, as_stored(field.type)});
  return Type::structure(std::move(fields));
}

Schema fields_of(const Type& record) { return {record.fields().begin(), record.fields().end()}; }

Schema columns_in(const fs::path& path) {
  ArrowOwner<ArrowSchema> schema;
  const char* spark_schema = "";
  check_read(module().describe(path.c_str(), schema.get(), &spark_schema), path);
  Schema columns = import_schema(*schema);
  const bool may_have_intervals = std::string_view(spark_schema).find("\"interval ") != std::string_view::npos;
  const auto described = may_have_intervals ? type_from_json(spark_schema) : std::nullopt;
  return described && as_stored(*described) == Type::structure(columns) ? fields_of(*described) : columns;
}

Schema::const_iterator find_column(const Schema& columns, std::string_view name) {
  const auto exact = std::ranges::find(columns, name, &Field::name);
  if (exact != columns.end()) return exact;
  return std::ranges::find_if(columns, [name](const Field& column) { return same_name(column.name, name); });
}

/// Finds the wanted columns by name. One that the part lacks is NULL.
class ParquetReader final : public PartReader {
 public:
  ParquetReader(fs::path path, Schema wanted) : path_(std::move(path)), wanted_(std::move(wanted)) {
    const Schema stored = columns_in(path_);
    std::vector<std::int32_t> positions;
    for (const Field& column : wanted_) {
      const auto found = find_column(stored, column.name);
      is_stored_.push_back(found != stored.end() && !found->type.is(Kind::null));
      if (!is_stored_.back()) continue;
      if (as_stored(found->type) != as_stored(column.type)) {
        throw Error("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
                    fmt::format("The column `{}` is {} in the table, but {} in {}.", column.name, column.type.to_sql(),
                                found->type.to_sql(), path_.native()));
      }
      positions.push_back(static_cast<std::int32_t>(found - stored.begin()));
    }
    ArrowArrayStream stream{};
    check_read(module().read(path_.c_str(), positions.data(), positions.size(), &stream, &rows_), path_);
    batches_ = import_stream(stream);
  }

  std::optional<Batch> next(Arena& arena) override {
    std::optional<Batch> batch;
    try {
      batch = batches_->next();
    } catch (const Error& error) {
      if (stops_the_query(error)) throw;
      check_read(std::string(error.message()).c_str(), path_);
    }
    if (!batch) return batch;
    done_ += batch->rows;
    for (Index i = 0; i < std::ssize(wanted_); ++i) {
      if (is_stored_[i]) continue;
      batch->columns.insert(batch->columns.begin() + i, null_vector(arena, wanted_[i].type, batch->rows));
    }
    return batch;
  }

  [[nodiscard]] double share_done() const override {
    return static_cast<double>(done_) / static_cast<double>(std::max<std::int64_t>(rows_, 1));
  }

 private:
  fs::path path_;
  Schema wanted_;
  std::vector<bool> is_stored_;
  std::unique_ptr<BatchStream> batches_;
  std::int64_t rows_ = 0;
  std::int64_t done_ = 0;
};

class ParquetFormat final : public PartFormat {
 public:
  [[nodiscard]] std::unique_ptr<PartReader> read(const fs::path& part, std::span<const Index> positions,
                                                 QueryContext& /*run*/) const override {
    return std::make_unique<ParquetReader>(part, columns_at(positions));
  }
};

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

std::unique_ptr<PartFormat> open_parquet(const PartRequest& request) {
  for (const auto* key : {"datetimeRebaseMode", "int96RebaseMode"}) request.options.allow_only(key, {"CORRECTED"});
  auto format = std::make_unique<ParquetFormat>();
  format->columns = request.columns ? *request.columns : columns_in(request.parts.front());
  if (request.columns || !request.options.flag("mergeSchema", request.friendly)) return format;
  for (const fs::path& part : std::span(request.parts).subspan(1)) {
    check_interrupt();
    for (const Field& column : columns_in(part)) {
      if (find_column(format->columns, column.name) == format->columns.end()) format->columns.push_back(column);
    }
  }
  return format;
}

void write_parquet(BatchStream& rows, const TextSink& sink) {
  for (const Field& column : rows.schema()) {
    if (!column.type.contains(Kind::interval)) continue;
    throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                fmt::format("Parquet cannot hold the column `{}` of type {}.", column.name, column.type.to_sql()));
  }
  const Type type = Type::structure(rows.schema());
  const std::string spark_schema =
      type.contains(Kind::year_month) || type.contains(Kind::day_time) ? type_to_json(type) : "";
  const ParquetModule& parquet = module();
  Writing writing{rows, sink, nullptr};
  ArrowArrayStream stream = export_stream(std::make_unique<StoredRows>(writing));
  const char* message = parquet.write(&stream, spark_schema.c_str(), take_bytes, &writing);
  if (writing.error) std::rethrow_exception(writing.error);
  if (message != nullptr) throw Error("FAILED_WRITE_FILE", fmt::format("Cannot write Parquet: {}", message));
}

}  // namespace iskra::inline io
