// What each file format provides. A table is one or more part files of one format.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/query_context.h"
#include "formats/options.h"
#include "io/scan_request.h"
#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

/// Reads one stretch from its start to its end.
class PartReader {
 public:
  PartReader() = default;
  PartReader(const PartReader&) = delete;
  PartReader& operator=(const PartReader&) = delete;
  virtual ~PartReader() = default;

  /// The next rows, or nothing at the end. They lie in the arena, their owner, or the reader until it is next called.
  virtual std::optional<Batch> next(Arena& arena) = 0;
  /// From 0 to 1.
  [[nodiscard]] virtual double share_done() const = 0;
};

/// The rows of a part that one thread reads: all of a text file, or a row group.
struct Stretch {
  std::function<std::unique_ptr<PartReader>()> open;
  std::int64_t first_row = 0;
};

class PartFormat {
 public:
  PartFormat() = default;
  PartFormat(const PartFormat&) = delete;
  PartFormat& operator=(const PartFormat&) = delete;
  virtual ~PartFormat() = default;

  /// They must not outlive the format or the path.
  [[nodiscard]] virtual std::vector<Stretch> stretches(const std::filesystem::path& part, const ScanRequest& request,
                                                       QueryContext& context) const = 0;

  Schema columns;
  std::vector<std::string> notes;
  /// By name, the columns whose types iskra lacks, and the reasons.
  std::map<std::string, std::string> unreadable;
  /// Whether `_metadata` counts a part's rows.
  bool has_row_index = false;
  /// What the format knows without reading rows: their size, and how many integers lie between a column's bounds.
  std::optional<double> rows_per_byte;
  std::function<std::optional<double>(Index column)> spread_of;
};

/// A format whose parts are read from their start.
class TextFormat : public PartFormat {
 public:
  [[nodiscard]] std::vector<Stretch> stretches(const std::filesystem::path& part, const ScanRequest& request,
                                               QueryContext& context) const final;

 protected:
  /// The reader gives the columns at these ascending positions.
  [[nodiscard]] virtual std::unique_ptr<PartReader> read(const std::filesystem::path& part,
                                                         std::span<const Index> positions,
                                                         QueryContext& context) const = 0;
  [[nodiscard]] Schema columns_at(std::span<const Index> positions) const;
};

/// What a format has to work out its columns from.
struct PartRequest {
  std::vector<std::filesystem::path> parts;
  FormatOptions options;
  std::optional<Schema> columns;
  bool friendly;
  const Settings& settings;
  QueryContext& context;
};

std::unique_ptr<PartFormat> open_csv(const PartRequest& request);
std::unique_ptr<PartFormat> open_json(const PartRequest& request);
std::unique_ptr<PartFormat> open_parquet(const PartRequest& request);
std::unique_ptr<PartFormat> open_xml(const PartRequest& request);

/// The columns that the user lists, or the one that the option `singleVariantColumn` names.
std::optional<Schema> stated_columns(const PartRequest& request);

/// Stops a cancelled run, and tells the host how far a file has been read.
void report_progress(QueryContext& context, const std::filesystem::path& file, double share);

}  // namespace iskra::inline io
