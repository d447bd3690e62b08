// A table as Spark writes it: part files, in `key=value` folders where it is partitioned.
#pragma once

#include <filesystem>
#include <vector>

#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

/// The data files that a path stands for, in order. It is a file, a folder or a pattern such as `logs/*.csv`.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& path);

/// The columns that the names of the folders under `root` give, with a row for each part.
struct Partitions {
  Schema columns;
  Batch values;
};

/// A column that `stated` lacks gets the type that its values have in common.
Partitions read_partitions(const std::filesystem::path& root, const std::vector<std::filesystem::path>& parts,
                           const Schema& stated, const Settings& settings);

}  // namespace iskra::inline io
