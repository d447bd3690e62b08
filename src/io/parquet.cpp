#include "io/parquet.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "formats/type_json.h"
#include "io/julian.h"
#include "io/parquet_module.h"
#include "io/part_format.h"
#include "types/transform.h"
#include "vector/arrow/export.h"
#include "vector/arrow/import.h"
#include "vector/transform.h"
#include "vector/variant_cells.h"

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
  return transform_type(type, [](const Type& part) -> std::optional<Type> {
    if (part.is_ansi_interval()) return part.is(Kind::year_month) ? Kind::int32 : Kind::int64;
    if (part.is(Kind::string) || part.is(Kind::time)) return part.kind();
    return std::nullopt;
  });
}

/// Arrow shows a VARIANT as the struct that stores it.
Type with_variants(const Type& type) {
  return transform_type(
      type, [](const Type& part) { return stores_variant(part) ? std::optional<Type>(Kind::variant) : std::nullopt; });
}

Vector with_variants(Arena& arena, const Vector& column, const Type& type) {
  return transform_parts(arena, column, type, [&arena](const Vector& part, const Type& stored) {
    return stores_variant(stored) ? std::optional(assemble_variants(arena, part, stored)) : std::nullopt;
  });
}

Schema fields_of(const Type& record) { return {record.fields().begin(), record.fields().end()}; }

/// A part's columns, and how their values are to be understood.
struct Contents {
  Schema columns;
  /// Why the column at a position cannot be read. It stands as a STRING, and does no harm until it is named or read.
  std::map<std::size_t, std::string> refusals;
  OldCalendar calendar;
};

/// Parquet's own types do not show an interval, a collation or a TIME's precision, nor a VARIANT of Spark 4.0.
bool tells_more(std::string_view spark_json) {
  constexpr auto marks =
      std::to_array<std::string_view>({R"(:"interval )", R"(:"variant")", R"(:"time()", R"("__COLLATIONS")"});
  return std::ranges::any_of(marks, [=](auto mark) { return spark_json.find(mark) != std::string_view::npos; });
}

/// Throws for a type that iskra lacks.
Field column_of(const ArrowSchema& schema, std::string_view foreign_type, std::string_view spark_json) {
  const bool is_annotated = foreign_type == "VARIANT";
  if (!foreign_type.empty() && !is_annotated) throw not_implemented(fmt::format("Parquet's type {}", foreign_type));
  const auto described = tells_more(spark_json) ? type_from_json(spark_json) : std::nullopt;
  Field stored = import_field(schema);
  if (is_annotated || (described && described->contains(Kind::variant))) stored.type = with_variants(stored.type);
  return described && as_stored(*described) == Type::structure({stored}) ? described->fields().front() : stored;
}

/// Spark left the old calendar in 3.0, but for INT96 timestamps only in 3.1.
OldCalendar calendar_of(const ParquetFooter& footer, const Settings& settings) {
  const std::string_view version = footer.spark_version;
  const bool is_spark_2 = version.starts_with("2.");
  OldCalendar calendar{.has_dates = is_spark_2 || footer.has_legacy_dates};
  if (is_spark_2 || footer.has_legacy_timestamps || (footer.has_int96 && version.starts_with("3.0."))) {
    calendar.zone = *footer.spark_zone == '\0' ? settings.zone : TimeZone::named(footer.spark_zone);
  }
  return calendar;
}

Contents contents_of(const fs::path& path, const Settings& settings) {
  ArrowOwner<ArrowSchema> schema;
  ParquetFooter footer{};
  check_read(module().describe(path.c_str(), schema.get(), &footer), path);
  Contents contents{.calendar = calendar_of(footer, settings)};
  std::vector<std::string> described;
  if (tells_more(footer.spark_schema)) described = split_struct_json(footer.spark_schema);
  described.resize(schema->n_children);
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < described.size(); ++i) {
    const ArrowSchema& column = *schema->children[i];
    if (!names.insert(column.name).second) {
      throw Error("COLUMN_ALREADY_EXISTS", fmt::format("{} has two columns named `{}`.", path.native(), column.name));
    }
    try {
      contents.columns.push_back(column_of(column, footer.foreign_types[i], described[i]));
    } catch (const Error& error) {
      if (stops_the_query(error)) throw;
      contents.columns.push_back({column.name, Kind::string});
      contents.refusals[i] = fmt::format("`{}` cannot be read. {}", column.name, error.message());
    }
  }
  return contents;
}

Schema::const_iterator find_column(const Schema& columns, std::string_view name) {
  const auto exact = std::ranges::find(columns, name, &Field::name);
  if (exact != columns.end()) return exact;
  return std::ranges::find_if(columns, [name](const Field& column) { return same_name(column.name, name); });
}

/// Finds the wanted columns by name. One that the part lacks is NULL.
class ParquetReader final : public PartReader {
 public:
  ParquetReader(fs::path path, Schema wanted, const Settings& settings)
      : path_(std::move(path)), wanted_(std::move(wanted)) {
    const auto [stored, refusals, calendar] = contents_of(path_, settings);
    calendar_ = calendar;
    std::vector<std::int32_t> positions;
    for (const Field& column : wanted_) {
      const auto found = find_column(stored, column.name);
      is_stored_.push_back(found != stored.end() && !found->type.is(Kind::null));
      if (!is_stored_.back()) continue;
      if (const auto refusal = refusals.find(found - stored.begin()); refusal != refusals.end()) {
        throw Error(not_implemented_condition, fmt::format("In {}, {}", path_.native(), refusal->second));
      }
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
    auto stored = batches_->schema().begin();
    for (Index i = 0; i < std::ssize(wanted_); ++i) {
      const Type& type = wanted_[i].type;
      if (!is_stored_[i]) {
        batch->columns.insert(batch->columns.begin() + i, null_vector(arena, type, batch->rows));
        continue;
      }
      Vector& column = batch->columns[i];
      if (type.contains(Kind::variant)) column = with_variants(arena, column, stored->type);
      if (calendar_.has_dates || calendar_.zone) column = to_gregorian(arena, column, type, calendar_);
      ++stored;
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
  OldCalendar calendar_;
  std::unique_ptr<BatchStream> batches_;
  std::int64_t rows_ = 0;
  std::int64_t done_ = 0;
};

class ParquetFormat final : public PartFormat {
 public:
  explicit ParquetFormat(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::unique_ptr<PartReader> read(const fs::path& part, std::span<const Index> positions,
                                                 QueryContext& /*run*/) const override {
    return std::make_unique<ParquetReader>(part, columns_at(positions), settings_);
  }

 private:
  Settings settings_;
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
  auto format = std::make_unique<ParquetFormat>(request.settings);
  format->columns = request.columns.value_or(Schema());
  if (request.columns) return format;
  const bool merges = request.options.flag("mergeSchema", request.friendly);
  for (const fs::path& part : std::span(request.parts).first(merges ? request.parts.size() : 1)) {
    check_interrupt();
    const Contents contents = contents_of(part, request.settings);
    const bool is_first = format->columns.empty();
    for (std::size_t i = 0; i < contents.columns.size(); ++i) {
      if (!is_first && find_column(format->columns, contents.columns[i].name) != format->columns.end()) continue;
      format->columns.push_back(contents.columns[i]);
      if (!contents.refusals.contains(i)) continue;
      format->notes.push_back(contents.refusals.at(i));
      format->unreadable[contents.columns[i].name] = fmt::format("In {}, {}", part.native(), contents.refusals.at(i));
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
  std::string spark_schema = type_to_json(type);
  if (!tells_more(spark_schema)) spark_schema.clear();
  const ParquetModule& parquet = module();
  Writing writing{rows, sink, nullptr};
  ArrowArrayStream stream = export_stream(std::make_unique<StoredRows>(writing));
  const char* message = parquet.write(&stream, spark_schema.c_str(), take_bytes, &writing);
  if (writing.error) std::rethrow_exception(writing.error);
  if (message != nullptr) throw Error("FAILED_WRITE_FILE", fmt::format("Cannot write Parquet: {}", message));
}

}  // namespace iskra::inline io
