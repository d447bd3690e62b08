#include "io/folder.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <glob.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <string_view>

#include "base/error.h"
#include "base/names.h"
#include "formats/csv/values.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;

/// Spark keeps its own notes, such as `_SUCCESS` and checksums, under these names, and Hadoop a copy in progress.
bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('=')) || name.ends_with("._COPYING_");
}

bool is_partition_folder(const fs::path& folder) { return folder.filename().native().contains('='); }

/// An absolute path with no slash at its end.
fs::path normal_folder(const fs::path& folder) {
  return (fs::absolute(folder.empty() ? "." : folder) / "").lexically_normal().parent_path();
}

std::vector<fs::path> matches_of(const fs::path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> freed(&found, globfree);
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) != 0) {
    throw Error("PATH_NOT_FOUND", fmt::format("There is no file or folder {}.", pattern.native()));
  }
  // Braces can name one file twice.
  const std::set<fs::path> distinct(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::vector<fs::path> matches(distinct.begin(), distinct.end());
  std::erase_if(matches, is_hidden);
  return matches;
}

/// Hadoop's `{a,b}` is `@(a|b)` to fnmatch, for which a plain parenthesis must then be escaped.
bool name_matches(const fs::path& file, std::string_view pattern) {
  std::string extended;
  int depth = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\') {
      extended += pattern.substr(at++, 2);
    } else if (c == '{') {
      extended += "@(";
      ++depth;
    } else if (depth > 0 && (c == '}' || c == ',')) {
      extended += c == ',' ? '|' : ')';
      if (c == '}') --depth;
    } else {
      if (c == '(' || c == ')' || c == '|') extended += '\\';
      extended += c;
    }
  }
  return fnmatch(extended.c_str(), file.filename().c_str(), FNM_EXTMATCH) == 0;
}

bool is_iceberg_table(const fs::path& folder) {
  std::error_code missing;
  const fs::directory_iterator entries(folder / "metadata", missing);
  return std::any_of(fs::begin(entries), fs::end(entries), [](const fs::directory_entry& entry) {
    return entry.path().filename().native().contains(".metadata.json");
  });
}

/// Such a table keeps deleted and uncommitted files beside the live ones.
void refuse_logged_table(const fs::path& folder) {
  struct Log {
    std::string_view name;
    std::string_view table;
  };
  constexpr auto logs = std::to_array<Log>(
      {{"_delta_log", "Delta table"}, {".hoodie", "Hudi table"}, {"_spark_metadata", "output of a streaming query"}});
  const auto refuse = [&](std::string_view table) {
    throw not_implemented(fmt::format("reading the {} at {}", table, folder.native()), {},
                          "Only its log tells which of the files count. Have Spark write it to a plain folder.");
  };
  for (const Log& log : logs) {
    if (fs::is_directory(folder / log.name)) refuse(log.table);
  }
  if (is_iceberg_table(folder) || (folder.filename() == "data" && is_iceberg_table(folder.parent_path()))) {
    refuse("Iceberg table");
  }
}

/// A data file, and the folder from which the search for it began.
struct Found {
  fs::path file;
  fs::path root;
};

void add_files(const fs::path& path, const fs::path& root, std::vector<Found>& found) {
  if (fs::is_directory(path)) {
    refuse_logged_table(path);
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      if (!is_hidden(entry.path())) add_files(entry.path(), root, found);
    }
  } else if (!fs::is_regular_file(path) || fs::file_size(path) > 0) {
    found.push_back({path, root});
  }
}

std::vector<Found> find_files(const fs::path& path) {
  const bool is_pattern = !fs::exists(path);
  if (!is_pattern && !fs::is_directory(path)) return {{path, normal_folder(path.parent_path())}};
  std::vector<Found> found;
  fs::path checked;
  const std::vector<fs::path> matches = is_pattern ? matches_of(path) : std::vector{path};
  for (const fs::path& match : matches) {
    const fs::path root = normal_folder(fs::is_directory(match) ? match : match.parent_path());
    fs::path table = root;
    while (is_partition_folder(table)) table = table.parent_path();
    if (table != checked) refuse_logged_table(checked = table);
    add_files(match, root, found);
  }
  std::ranges::sort(found, {}, &Found::file);
  return found;
}

/// The innermost run of `key=value` folders above a file, and the folder that holds that run.
struct Place {
  std::vector<PartitionKey> keys;
  fs::path table;
};

Place place_of(const fs::path& file, const fs::path& base) {
  const fs::path home = normal_folder(file.parent_path());
  Place place{.table = home};
  for (fs::path folder = home; folder != base && folder.has_filename(); folder = folder.parent_path()) {
    if (!is_partition_folder(folder) && !place.keys.empty()) break;
    if (!is_partition_folder(folder)) continue;
    const std::string name = folder.filename();
    place.keys.insert(place.keys.begin(), {name.substr(0, name.find('=')), name.substr(name.find('=') + 1)});
    place.table = folder.parent_path();
  }
  return place;
}

/// Where some files lie in `key=value` folders, only those count. Otherwise only the files at the top do.
Listing select_parts(const std::vector<Found>& found, const FormatOptions& options) {
  const bool takes_all = options.flag("recursiveFileLookup", false);
  const auto base = options.find("basePath");
  std::vector<Place> places;
  for (const auto& [file, root] : found) {
    const fs::path top = base ? normal_folder(*base) : root;
    if (std::ranges::mismatch(top, root).in1 != top.end()) {
      throw Error("INVALID_OPTIONS.VALUE", fmt::format("The basePath {} does not hold {}.", *base, file.native()));
    }
    places.push_back(takes_all ? Place() : place_of(file, top));
  }
  const bool is_partitioned = std::ranges::any_of(places, [](const Place& place) { return !place.keys.empty(); });
  Listing listing;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (is_partitioned && places[i].table != places[0].table) {
      throw Error("CONFLICTING_DIRECTORY_STRUCTURES",
                  fmt::format("{} and {} look like two tables. If they are partitions of one, name its folder in the "
                              "option basePath.",
                              places[0].table.native(), places[i].table.native()));
    }
    const bool counts = is_partitioned ? !places[i].keys.empty() : takes_all || places[i].table == found[i].root;
    (counts ? listing.parts : listing.left_out).push_back(found[i].file);
    if (counts) listing.keys.push_back(std::move(places[i].keys));
  }
  return listing;
}

}  // namespace

Listing list_parts(const fs::path& path, const FormatOptions& options) {
  try {
    std::vector<Found> found = find_files(path);
    if (const auto filter = options.find("pathGlobFilter")) {
      std::erase_if(found, [&](const Found& one) { return !name_matches(one.file, *filter); });
    }
    return select_parts(found, options);
  } catch (const fs::filesystem_error& error) {
    throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", error.path1().native(), error.code().message()));
  }
}

}  // namespace iskra::inline io
