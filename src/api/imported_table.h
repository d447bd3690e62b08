#pragma once

#include <string_view>

#include "query/session.h"
#include "vector/arrow/import.h"

namespace iskra {

/// The fault of a column is thrown by any scan that reads the column.
void add_imported_table(Session& session, std::string_view name, ImportedTable table);

}  // namespace iskra
