// A table in files, once it is opened.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "io/part_format.h"
#include "io/partitions.h"
#include "io/split.h"

namespace iskra::inline io {

struct FileSource {
  std::filesystem::path path;
  std::vector<std::filesystem::path> parts;
  std::unique_ptr<const PartFormat> format;
  Partitions partitions;
  Schema schema;
  std::vector<std::string> notes;
  double estimated_rows = 0;
};

/// The position of the column with this name in any case, or nothing.
std::optional<Index> find_named(const Schema& columns, std::string_view name);

Type metadata_type(const FileSource& source);

/// A split for each stretch of the parts that the request does not rule out. They add the columns of the folders.
Splits scan_source(const std::shared_ptr<const FileSource>& source, const ScanRequest& request, QueryContext& context);

}  // namespace iskra::inline io
