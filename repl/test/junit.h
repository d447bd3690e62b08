#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace iskra {

struct Outcome {
  std::string query;
  std::size_t line = 0;
  double seconds = 0;
  std::optional<std::string> fault;
  /// The reason of a known difference, which is then no fault.
  std::optional<std::string> excuse;
};

/// One run of one file.
struct Report {
  std::string name;
  std::vector<Outcome> outcomes;

  [[nodiscard]] std::size_t failures() const;
};

void write_junit(const std::filesystem::path& path, std::span<const Report> reports);

}  // namespace iskra
