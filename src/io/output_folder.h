#pragma once

#include <filesystem>

namespace iskra::inline io {

/// A folder of part files that takes its path only at `commit`, so that a failure leaves whatever was there.
class OutputFolder {
 public:
  /// Throws where the path holds any file or, with `replaces`, any but those of a written result.
  OutputFolder(const std::filesystem::path& path, bool replaces);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// Makes a partition's folder, and gives the path of its one part.
  [[nodiscard]] std::filesystem::path part(const std::filesystem::path& partition, std::string_view extension) const;
  void commit();

 private:
  void expect_replaceable() const;

  std::filesystem::path path_;
  bool replaces_;
  std::filesystem::path draft_;
};

}  // namespace iskra::inline io
