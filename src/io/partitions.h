// The columns that the names of `key=value` folders give.
#pragma once

#include "io/folder.h"
#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

struct Partitions {
  Schema columns;
  /// A row for each part.
  Batch values;
};

/// A column that `stated` lacks gets Spark's type for its values. With `lossless`, it is a STRING where that type would
/// print a value in another way, as an INT would `007`.
Partitions read_partitions(const Listing& listing, const Schema& stated, bool lossless, const Settings& settings);

/// The folder for the rows with this value, as Spark names it. An empty value stands for NULL.
std::string partition_folder(std::string_view column, std::string_view value);

}  // namespace iskra::inline io
