// The compressions of text files.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace iskra::inline io {

/// Unpacks one stream. A file may hold several, one after the other.
class Decompressor {
 public:
  enum class Status : unsigned char { goes_on, ended, damaged };

  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Takes what it has read off the front of `in`, and what it has written off the front of `out`.
  virtual Status unpack(std::span<char>& in, std::span<char>& out) = 0;
};

struct Compression {
  std::string_view name;
  std::string_view extension;
  /// Null for a compression that iskra lacks.
  std::unique_ptr<Decompressor> (*start)();
};

/// The compression that a file's extension names, if any.
const Compression* compression_named(const std::filesystem::path& path);
/// A file's compression, if any. gzip goes by the first bytes, since downloads often unpack a file and keep its name.
/// Throws for one that iskra lacks.
const Compression* compression_of(const std::filesystem::path& path, std::string_view first_bytes);

}  // namespace iskra::inline io
