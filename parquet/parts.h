// The Parquet module is the only code that sees Arrow C++. Its files share this.
#pragma once

#include <arrow/result.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <stdexcept>

#include "io/parquet/module.h"

namespace iskra {

inline constexpr const char* spark_schema_key = "org.apache.spark.sql.parquet.row.metadata";

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// Whether a column holds numbers that a vector's slots take as they are, or decimals of up to 18 digits.
bool has_plain_numbers(const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema);
bool has_texts(const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema);
/// A decimal's digits from their big-endian bytes.
std::int64_t digits_in(std::span<const std::uint8_t> bytes);

/// Null where the column needs Arrow's table reader.
std::unique_ptr<ParquetColumn> open_column(parquet::RowGroupReader& group, const parquet::arrow::SchemaField& field);

void write_file(ArrowArrayStream* stream, const char* spark_schema, ParquetModule::Sink sink, void* context);

}  // namespace iskra
