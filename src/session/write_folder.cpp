// A query's result as a folder of files.
#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/names.h"
#include "io/output_file.h"
#include "session/statement.h"

namespace iskra::inline session {

/// The result is one part, which takes its name at once. So the folder may hold no other file, and none is deleted.
void Statement::write_folder(const Relation& rows, const std::string& format, const ast::Properties& options,
                             bool replaces) {
  namespace fs = std::filesystem;
  if (!context_.options().allow_writes)
    throw Error("FILE_ACCESS_DENIED", "SQL may not write files here. The option `allow_writes` lets it.");
  if (format != "json" && format != "parquet")
    throw not_implemented(fmt::format("writing `{}` from SQL", format), {}, "The formats are json and parquet.");
  fs::path folder;
  for (const auto& [key, value] : options) {
    if (!same_name(key, "path")) throw not_implemented(fmt::format("the option `{}` for writing", key));
    folder = value;
  }
  if (folder.empty()) throw Error("INVALID_SQL_SYNTAX", "The directory needs a path.", span_);
  if (folder.native().find(":/") != std::string::npos) throw not_implemented("writing to a URL");
  refuse_duplicates(rows.schema(), catalog_.settings);
  const fs::path part = folder / ("part-00000." + format);
  std::error_code fault;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, fault)) {
    if (replaces && entry.path() == part && !entry.is_symlink()) continue;
    throw Error("PATH_ALREADY_EXISTS",
                fmt::format("{} is in the way, and iskra deletes nothing. Remove it, or choose another folder.",
                            entry.path().native()));
  }
  const Stream stream = open(rows);
  const bool is_new = fs::create_directories(folder, fault);
  if (fault)
    throw Error("FAILED_WRITE_FILE", fmt::format("Cannot make the folder {}: {}.", folder.native(), fault.message()));
  try {
    OutputFile file(part);
    write_file(file, *stream, catalog_.settings, false);
  } catch (const Error&) {
    if (is_new) fs::remove(folder, fault);
    throw;
  }
}

}  // namespace iskra::inline session
