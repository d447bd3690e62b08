// A Parquet file's columns as SQL sees them.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "io/parquet/julian.h"
#include "io/parquet/module.h"
#include "types/settings.h"

namespace iskra::inline io {

/// Loads it on first use, and throws where it cannot.
const ParquetModule& parquet_module();

struct ParquetContents {
  std::filesystem::path path;
  std::shared_ptr<const ParquetFile> file;
  Schema columns;
  /// Why the column at a position cannot be read. It stands as a STRING, and does no harm until it is named or read.
  std::map<std::size_t, std::string> refusals;
  OldCalendar calendar;
};

ParquetContents contents_of(const std::filesystem::path& path, const Settings& settings);

/// The column with this name, or else with this name in another case.
Schema::const_iterator find_column(const Schema& columns, std::string_view name);

/// Parquet has no type for Spark's intervals, so Spark stores their counts and names them in its own schema.
Type as_stored(const Type& type);
/// Parquet's own types do not show an interval, a collation or a TIME's precision, nor a VARIANT of Spark 4.0.
bool tells_more(std::string_view spark_json);

[[noreturn]] void refuse_parquet(const std::filesystem::path& path, std::string_view reason);

}  // namespace iskra::inline io
