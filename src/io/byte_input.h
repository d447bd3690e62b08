#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/decompressor.h"

struct UConverter;

namespace iskra::inline io {

/// The bytes of a text file, unpacked where it is compressed, and turned into UTF-8 where an encoding is named.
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
  std::size_t read_stored(std::span<char> buffer);
  std::size_t read_packed(std::span<char> buffer);
  [[noreturn]] void refuse(std::string_view reason) const;

  std::filesystem::path path_;
  std::uintmax_t size_ = 0;
  std::uintmax_t done_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;

  const Compression* compression_ = nullptr;
  std::unique_ptr<Decompressor> stream_;  // null between two streams
  std::vector<char> packed_;
  std::span<char> unread_;

  Converter from_;
  Converter to_;
  std::vector<char> raw_;
  std::span<const char> unconverted_;
  std::vector<char16_t> pivot_;
  char16_t* pivot_start_ = nullptr;
  char16_t* pivot_end_ = nullptr;
};

}  // namespace iskra::inline io
