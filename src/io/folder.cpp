#include "io/folder.h"

#include <fmt/format.h>
#include <glob.h>
#include <iskra/error.h>

#include <algorithm>
#include <charconv>

#include "base/names.h"
#include "formats/csv/values.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;

/// Spark keeps its own notes, such as `_SUCCESS` and checksums, under these names.
bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string_view::npos);
}

void add_parts(const fs::path& path, std::vector<fs::path>& parts) {
  if (!fs::is_directory(path)) {
    parts.push_back(path);
    return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!is_hidden(entry.path().filename().native())) add_parts(entry.path(), parts);
  }
}

std::vector<fs::path> matches_of(const fs::path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> freed(&found, globfree);
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) != 0) {
    throw Error("PATH_NOT_FOUND", fmt::format("There is no file or folder {}.", pattern.native()));
  }
  std::vector<fs::path> matches(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(matches, [](const fs::path& match) { return is_hidden(match.filename().native()); });
  return matches;
}

/// Spark writes a character that a path cannot hold as `%2F`.
std::string unescaped(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    unsigned char code = 0;
    const char* digits = name.data() + at + 1;
    const bool is_escape =
        name[at] == '%' && at + 2 < name.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(code) : name[at];
    if (is_escape) at += 2;
  }
  return text;
}

struct Keys {
  std::vector<std::string> names;
  std::vector<std::string> values;
};

Keys keys_of(const fs::path& root, const fs::path& part) {
  Keys keys;
  for (const fs::path& folder : part.lexically_relative(root).parent_path()) {
    const std::string_view name = folder.native();
    const std::size_t equals = name.find('=');
    if (equals == std::string_view::npos) continue;
    keys.names.push_back(unescaped(name.substr(0, equals)));
    keys.values.push_back(unescaped(name.substr(equals + 1)));
  }
  return keys;
}

}  // namespace

std::vector<fs::path> list_parts(const fs::path& path) {
  std::vector<fs::path> parts;
  try {
    for (const fs::path& match : fs::exists(path) ? std::vector{path} : matches_of(path)) add_parts(match, parts);
  } catch (const fs::filesystem_error& error) {
    throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", error.path1().native(), error.code().message()));
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

Partitions read_partitions(const fs::path& root, const std::vector<fs::path>& parts, const Schema& stated,
                           const Settings& settings) {
  if (parts.empty() || !fs::is_directory(root)) return {};
  std::vector<Keys> rows;
  for (const fs::path& part : parts) {
    rows.push_back(keys_of(root, part));
    if (rows.back().names == rows.front().names) continue;
    throw Error("CONFLICTING_PARTITION_COLUMN_NAMES",
                fmt::format("The folders of {} and {} name different columns.", parts.front().native(), part.native()));
  }

  const CsvValues values({{"nullValue", "__HIVE_DEFAULT_PARTITION__"}}, settings, CsvValues::Rules::folder_names);
  const auto arena = std::make_shared<Arena>();
  Partitions partitions{.values = {.rows = static_cast<Index>(rows.size()), .owner = arena}};
  for (std::size_t i = 0; i < rows.front().names.size(); ++i) {
    const std::string& name = rows.front().names[i];
    CsvGuess guess;
    for (const Keys& row : rows) values.widen(guess, {row.values[i]});
    const auto known = std::ranges::find_if(stated, [&](const Field& field) { return same_name(field.name, name); });
    const Type& type = partitions.columns.emplace_back(known != stated.end() ? *known : Field{name, guess.type()}).type;
    Builder column(*arena, type);
    for (const Keys& row : rows) {
      if (values.append(column, {arena->keep(row.values[i])}, type)) continue;
      throw Error("INVALID_PARTITION_VALUE", fmt::format("The folder for `{}` has the value {}, which is not {}.", name,
                                                         excerpt(row.values[i]), type.to_sql()));
    }
    partitions.values.columns.push_back(column.finish());
  }
  return partitions;
}

}  // namespace iskra::inline io
