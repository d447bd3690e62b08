// Files of rows, behind one interface for every format.
#pragma once

#include <iskra/error.h>
#include <iskra/type.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/query_context.h"
#include "io/scan_request.h"
#include "io/split.h"
#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

struct FileSpec {
  /// A file, or a folder of part files.
  std::filesystem::path path;
  /// "csv", "json", "parquet" or "xml".
  std::string format;
  /// Spark's reader options, with keys in lower case.
  std::map<std::string, std::string> options;
  /// The columns, where the user states them.
  std::optional<Schema> columns;
  /// Instead of Spark's defaults: the format from the name, a header, its separator, and types that lose nothing.
  bool friendly = false;
};

/// A file whose columns are known. It can be read any number of times.
class TableFile {
 public:
  TableFile() = default;
  TableFile(const TableFile&) = delete;
  TableFile& operator=(const TableFile&) = delete;
  virtual ~TableFile() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// What a person should know about how the file is read, such as the one cell that makes a column a STRING.
  [[nodiscard]] virtual std::span<const std::string> notes() const { return {}; }
  /// Why a column cannot be read, if so. Its type in the schema is then a mere stand-in.
  [[nodiscard]] virtual std::optional<Error> fault_of(const Field& /*column*/) const { return std::nullopt; }
  /// The hidden column `_metadata`, which tells of a row's file. Its position is the one after the schema's last.
  [[nodiscard]] virtual Field metadata_column() const = 0;
  [[nodiscard]] virtual Splits splits(const ScanRequest& request, QueryContext& context) const = 0;

  /// Guesses for the optimizer: the rows, and where it is known, the most values that a column can have.
  [[nodiscard]] virtual double estimated_rows() const = 0;
  [[nodiscard]] virtual std::optional<double> most_values(Index column) const = 0;
};

bool is_file_format(std::string_view format);
/// The format that a path's last extension names, or an empty text.
std::string_view format_of_extension(const std::filesystem::path& path);

/// Opens a file. A malformed record is an error unless an option says otherwise.
/// Throws where the run's options allow no files.
std::shared_ptr<const TableFile> open_file(const FileSpec& spec, const Settings& settings, QueryContext& context);

}  // namespace iskra::inline io
