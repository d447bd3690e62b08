// The boundary of the Parquet module. Linking Arrow C++ would slow every start, so it is loaded on first use.
#pragma once

#include <iskra/arrow_abi.h>

#include <cstddef>
#include <cstdint>

namespace iskra {

/// Each function returns null, or a message that lasts until the thread's next call.
struct ParquetModule {
  /// The file's columns as a struct, and Spark's description of them, which is empty where Spark did not write it.
  /// That text lasts as a message does.
  const char* (*describe)(const char* path, ArrowSchema* columns, const char** spark_schema);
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
