#pragma once

#include <filesystem>
#include <string_view>

#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline io {

/// Writes all of the bytes. Throws an error that calls the destination `name`.
void write_fully(int descriptor, std::string_view bytes, std::string_view name);

/// A file that takes its path only at `commit`, so that a failure leaves whatever was there. It keeps the owner and
/// the permissions of that. A device or a pipe cannot be replaced, and is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) const { write_fully(descriptor_, bytes, path_.native()); }
  /// Syncs the bytes to the disk, and then gives them the path.
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The file that holds the bytes until `commit`, if any.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  void discard();

  std::filesystem::path path_;
  std::filesystem::path target_;  // with its links followed
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

/// The extensions that `write_file` knows, for messages.
inline constexpr std::string_view writable_extensions = ".csv, .tsv, .json, .jsonl, .ndjson or .parquet";
bool can_write(const std::filesystem::path& path);

/// Writes rows in the format that the extension names, and commits the file. A reader finds a column by its name, so a
/// second column `x` becomes `x_1`.
void write_file(OutputFile& file, BatchStream& rows, const Settings& settings, bool escapes_formulas);

}  // namespace iskra::inline io
