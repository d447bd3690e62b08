// The boundary of the Parquet module. Linking Arrow C++ would slow every start, so it is loaded on first use.
#pragma once

#include <iskra/arrow_abi.h>

#include <cstddef>
#include <cstdint>

namespace iskra {

/// What a file says about itself, beyond its Arrow schema. The texts last as a message does, and may be empty.
struct ParquetFooter {
  /// What Spark notes: its description of the columns, its version and its time zone.
  const char* spark_schema;
  const char* spark_version;
  const char* spark_zone;
  /// Whether Spark was told to write its old calendar, in the dates and in the timestamps.
  bool has_legacy_dates;
  bool has_legacy_timestamps;
  bool has_int96;
  /// For each column, the name of a Parquet type in it that Arrow would pass off as a struct or as bytes.
  const char* const* foreign_types;
};

/// Each function returns null, or a message that lasts until the thread's next call.
struct ParquetModule {
  /// The file's columns as a struct.
  const char* (*describe)(const char* path, ArrowSchema* columns, ParquetFooter* footer);
  /// Streams the columns at these positions, in this order.
  const char* (*read)(const char* path, const std::int32_t* positions, std::size_t count, ArrowArrayStream* batches,
                      std::int64_t* rows);

  /// Returns false where it could not take the bytes.
  using Sink = bool (*)(void* context, const char* bytes, std::size_t size);
  /// Takes over the stream, and gives a file's bytes to the sink. `spark_schema` may be empty.
  const char* (*write)(ArrowArrayStream* batches, const char* spark_schema, Sink sink, void* context);
};

}  // namespace iskra

/// The module's one exported name.
extern "C" __attribute__((visibility("default"))) const iskra::ParquetModule iskra_parquet_module;
