// A table as Spark writes it: part files, in `key=value` folders where it is partitioned.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/options.h"
#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

/// The name of a folder `key=value`. Both are still escaped.
struct PartitionKey {
  std::string name;
  std::string value;
};

struct Listing {
  /// The table's data files, in order.
  std::vector<std::filesystem::path> parts;
  /// For each part, the keys of its folders, the outermost first.
  std::vector<std::vector<PartitionKey>> keys;
  /// The data files that lie under the path but, by Spark's rules, are no part of the table.
  std::vector<std::filesystem::path> left_out;
};

/// Lists a file, a folder or a pattern such as `logs/*.csv`. Takes the options recursiveFileLookup, basePath and
/// pathGlobFilter. Throws for a table whose own log says which files count, such as Delta's.
Listing list_parts(const std::filesystem::path& path, const FormatOptions& options);

}  // namespace iskra::inline io
