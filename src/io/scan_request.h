#pragma once

#include <vector>

#include "expr/node.h"
#include "io/field_paths.h"

namespace iskra::inline io {

/// What a query wants of a table in files.
struct ScanRequest {
  struct Column {
    Index position;
    /// The other fields may be NULL.
    FieldPaths fields = {.is_whole = true};
  };

  /// Their positions ascend. There may be none.
  std::vector<Column> columns;
  /// A row that fails one of these may be left out. Each variable is the table's column at its position.
  std::vector<NodePtr> conditions = {};
};

}  // namespace iskra::inline io
