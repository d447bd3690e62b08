#pragma once

#include "io/parquet/contents.h"
#include "io/part_format.h"

namespace iskra::inline io {

/// A column that a scan wants, and its place in a file.
struct StoredColumn {
  Type type;
  /// Nothing where the file lacks it, so that it is NULL.
  std::optional<std::int32_t> position;
  FieldPaths fields;
};

struct ParquetScan {
  ParquetContents contents;
  std::vector<StoredColumn> columns;
};

std::unique_ptr<PartReader> read_row_group(std::shared_ptr<const ParquetScan> scan, int group, QueryContext& context);

}  // namespace iskra::inline io
