// The boundary of the Parquet module. Linking Arrow C++ would slow every start, so it is loaded on first use.
// Its functions throw a std::exception.
#pragma once

#include <iskra/arrow_abi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "io/field_paths.h"

namespace iskra {

/// What a file says about itself, beyond its Arrow schema.
struct ParquetFooter {
  /// What Spark notes, if anything: its description of the columns, its version and its time zone.
  std::string spark_schema;
  std::string spark_version;
  std::string spark_zone;
  /// Whether Spark was told to write its old calendar, in the dates and in the timestamps.
  bool has_legacy_dates = false;
  bool has_legacy_timestamps = false;
  bool has_int96 = false;
  /// For each column, the name of a Parquet type in it that Arrow would pass off as a struct or as bytes.
  std::vector<std::string> foreign_types;
  std::vector<std::int64_t> rows_in_groups;
};

/// Decodes a column of a row group straight into slots: numbers as a vector holds them, and texts as the 32-bit
/// positions of their dictionary's entries.
class ParquetColumn {
 public:
  virtual ~ParquetColumn() = default;

  /// Fills the slots, with zeros for NULLs. Only where there is a NULL does it fill `valid` and return true.
  virtual bool read(std::int32_t rows, void* slots, std::uint8_t* valid) = 0;
  /// It is known after the first read, and lasts as long as the column.
  [[nodiscard]] virtual std::span<const std::string_view> dictionary() const = 0;
};

/// A row group that one thread reads. It must outlive its columns, its stream and that stream's arrays.
class ParquetGroup {
 public:
  struct Selection {
    std::int32_t column;
    const FieldPaths* fields;
  };

  virtual ~ParquetGroup() = default;

  /// Null where the column is nested, or stored in a way that needs Arrow's table reader.
  virtual std::unique_ptr<ParquetColumn> column(std::int32_t position) = 0;
  virtual void stream(std::span<const Selection> columns, std::int64_t rows_in_batch, ArrowArrayStream* batches) = 0;
};

/// A file's footer. It holds no descriptor, and threads share it.
class ParquetFile {
 public:
  /// The slot of an integer, a date, a timestamp or a short decimal, or a text's bytes.
  using Bound = std::variant<std::int64_t, std::string>;
  /// Takes so many bytes out of a budget, or gives them back if negative. False refuses them.
  using Charge = std::function<bool(std::int64_t bytes)>;

  virtual ~ParquetFile() = default;

  /// No value lies outside these, where the statistics tell that much.
  [[nodiscard]] virtual std::optional<std::pair<Bound, Bound>> bounds(int group, std::int32_t column) const = 0;
  /// The size of a column's pages once they are decompressed.
  [[nodiscard]] virtual std::int64_t bytes(int group, std::int32_t column) const = 0;
  [[nodiscard]] virtual std::unique_ptr<ParquetGroup> open(int group, Charge charge) const = 0;

  ParquetFooter footer;
};

struct ParquetModule {
  /// Also gives the file's columns as a struct.
  std::shared_ptr<const ParquetFile> (*open)(const char* path, ArrowSchema* columns);

  /// Returns false where it could not take the bytes.
  using Sink = bool (*)(void* context, const char* bytes, std::size_t size);
  /// Takes over the stream, and gives a file's bytes to the sink. `spark_schema` may be empty.
  void (*write)(ArrowArrayStream* batches, const char* spark_schema, Sink sink, void* context);
};

}  // namespace iskra

/// The module's one exported name.
extern "C" __attribute__((visibility("default"))) const iskra::ParquetModule iskra_parquet_module;
