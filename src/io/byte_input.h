#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct gzFile_s;
struct UConverter;

namespace iskra::inline io {

/// The bytes of a text file, unpacked where it is gzip, and turned into UTF-8 where an encoding is named.
class ByteInput {
 public:
  /// An empty `encoding` leaves the bytes as they are.
  ByteInput(const std::filesystem::path& path, const std::string& encoding);

  /// Fills the buffer, or as much of it as the file has left, and gives the count.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] double share_done() const;

 private:
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

  std::size_t read_raw(std::span<char> buffer);
  [[noreturn]] void refuse(std::string_view reason) const;

  std::filesystem::path path_;
  std::uintmax_t size_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;

  Converter from_;
  Converter to_;
  std::vector<char> raw_;
  std::span<const char> unconverted_;
  std::vector<char16_t> pivot_;
  char16_t* pivot_start_ = nullptr;
  char16_t* pivot_end_ = nullptr;
};

}  // namespace iskra::inline io
