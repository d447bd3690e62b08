// A list of queries that are expected to fail, each with its reason.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace iskra {

struct KnownDifference {
  /// The canonical path of a file of answers.
  std::filesystem::path file;
  std::string query_start;
  std::string reason;
  /// Its line in the list.
  std::size_t line = 0;

  /// Any run of white space equals any other.
  [[nodiscard]] bool matches(std::string_view query) const;
};

/// Each line is `file: start of a query`, under a `# reason`. Files are named from the list's folder.
std::vector<KnownDifference> read_known_differences(const std::filesystem::path& list);

}  // namespace iskra
