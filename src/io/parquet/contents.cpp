#include "io/parquet/contents.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/names.h"
#include "formats/type_json.h"
#include "types/transform.h"
#include "vector/arrow/import.h"
#include "vector/variant_cells.h"

namespace iskra::inline io {
namespace {

const ParquetModule& load_module() {
  // The loader reads $ORIGIN as the folder of the calling binary: the program or the library.
  std::string reasons;
  for (const char* path : {"$ORIGIN/libiskra_parquet.so", "$ORIGIN/../lib/libiskra_parquet.so"}) {
    void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void* module = library == nullptr ? nullptr : dlsym(library, "iskra_parquet_module");
    if (module != nullptr) return *static_cast<const ParquetModule*>(module);
    reasons += fmt::format("\n{}", dlerror());
  }
  throw not_implemented(
      "Parquet without the module libiskra_parquet.so", {},
      "It needs Arrow C++, which the Python package takes from pyarrow: install iskra[parquet]." + reasons);
}

/// Arrow shows a VARIANT as the struct that stores it.
Type with_variants(const Type& type) {
  return transform_type(
      type, [](const Type& part) { return stores_variant(part) ? std::optional<Type>(Kind::variant) : std::nullopt; });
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
    calendar.zone = footer.spark_zone.empty() ? settings.zone : TimeZone::named(footer.spark_zone);
  }
  return calendar;
}

}  // namespace

const ParquetModule& parquet_module() {
  static const ParquetModule& loaded = load_module();
  return loaded;
}

void refuse_parquet(const std::filesystem::path& path, std::string_view reason) {
  throw Error("FAILED_READ_FILE.PARQUET", fmt::format("Cannot read {} as Parquet: {}", path.native(), reason));
}

Type as_stored(const Type& type) {
  return transform_type(type, [](const Type& part) -> std::optional<Type> {
    if (part.is_ansi_interval()) return part.is(Kind::year_month) ? Kind::int32 : Kind::int64;
    if (part.is(Kind::string) || part.is(Kind::time)) return part.kind();
    return std::nullopt;
  });
}

bool tells_more(std::string_view spark_json) {
  constexpr auto marks =
      std::to_array<std::string_view>({R"(:"interval )", R"(:"variant")", R"(:"time()", R"("__COLLATIONS")"});
  return std::ranges::any_of(marks, [=](auto mark) { return spark_json.contains(mark); });
}

ParquetContents contents_of(const std::filesystem::path& path, const Settings& settings) {
  ParquetContents contents{path};
  ArrowOwner<ArrowSchema> schema;
  try {
    contents.file = parquet_module().open(path.c_str(), schema.get());
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    refuse_parquet(path, error.what());
  }
  const ParquetFooter& footer = contents.file->footer;
  contents.calendar = calendar_of(footer, settings);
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

}  // namespace iskra::inline io
