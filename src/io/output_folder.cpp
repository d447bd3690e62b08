#include "io/output_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <random>
#include <vector>

#include "io/output_file.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;

/// Whether iskra or Spark writes such a file or folder into a result.
bool belongs_to_result(const fs::directory_entry& entry) {
  const auto matches = [name = entry.path().filename()](const char* pattern) {
    return fnmatch(pattern, name.c_str(), 0) == 0;
  };
  if (entry.is_symlink()) return false;
  if (entry.is_directory()) return matches("?*=?*");
  constexpr std::array patterns = {"part-[0-9][0-9][0-9][0-9][0-9][-.]*", ".part-*.crc", "_SUCCESS", "._SUCCESS.crc"};
  return entry.is_regular_file() && std::ranges::any_of(patterns, matches);
}

/// Leaves any other file, which someone may have added since the folder was checked.
void remove_result(const fs::path& folder) {
  std::error_code ignored;
  const std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, ignored), {});
  for (const fs::directory_entry& entry : entries) {
    if (!belongs_to_result(entry)) continue;
    if (entry.is_directory()) remove_result(entry);
    fs::remove(entry, ignored);
  }
  fs::remove(folder, ignored);
}

[[noreturn]] void refuse_folder(const fs::path& path, const std::error_code& reason) {
  throw Error("FAILED_WRITE_FILE", fmt::format("Cannot write the folder {}: {}.", path.native(), reason.message()));
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& path, bool replaces) try
    : path_(weakly_canonical(absolute(path))), replaces_(replaces) {
  if (!path_.has_filename()) path_ = path_.parent_path();
  expect_replaceable();
  draft_ = path_.parent_path() / fmt::format(".iskra-{:08x}.tmp", std::random_device()());
  create_directories(draft_.parent_path());
  exists(path_) ? create_directory(draft_, path_) : create_directory(draft_);
} catch (const fs::filesystem_error& error) {
  refuse_folder(path, error.code());
}

OutputFolder::~OutputFolder() {
  try {
    remove_result(draft_);
  } catch (const std::exception&) {
    // A hidden draft does no harm.
  }
}

void OutputFolder::expect_replaceable() const {
  if (!exists(path_)) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    if (replaces_ && belongs_to_result(entry)) continue;
    throw Error("PATH_ALREADY_EXISTS",
                fmt::format("{} is in the way. Remove it, or choose another folder.", entry.path().native()));
  }
}

fs::path OutputFolder::part(const fs::path& partition, std::string_view extension) const {
  std::error_code fault;
  create_directories(draft_ / partition, fault);
  if (fault) refuse_folder(path_ / partition, fault);
  return draft_ / partition / fmt::format("part-00000.{}", extension);
}

void OutputFolder::commit() try {
  OutputFile(draft_ / "_SUCCESS").commit();
  expect_replaceable();
  // After an exchange, the draft's name has the old result, which then goes as a draft would.
  const unsigned way = exists(path_) && !is_empty(path_) ? RENAME_EXCHANGE : 0;
  if (renameat2(AT_FDCWD, draft_.c_str(), AT_FDCWD, path_.c_str(), way) != 0)
    refuse_folder(path_, {errno, std::generic_category()});
} catch (const fs::filesystem_error& error) {
  refuse_folder(path_, error.code());
}

}  // namespace iskra::inline io
