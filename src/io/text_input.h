#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/query_context.h"
#include "formats/options.h"
#include "io/byte_input.h"

namespace iskra::inline io {

/// A text file, seen through a window that moves along it and grows only for a record that is larger.
/// The text is valid UTF-8, without a byte-order mark.
class TextInput {
 public:
  /// Takes the options encoding and mode. Bytes that are not UTF-8 are an error in the mode FAILFAST.
  TextInput(std::filesystem::path path, const FormatOptions& options, QueryContext& context);

  /// The text that is not yet consumed. It stays in place until `extend`.
  [[nodiscard]] std::string_view window() const { return {start_, end_}; }
  /// Whether the window reaches the end of the file.
  [[nodiscard]] bool is_last() const { return is_last_; }
  void consume(std::size_t size) { start_ += size; }
  /// Moves the window on. Returns false at the end of the file.
  bool extend();

  [[nodiscard]] double share_done() const { return bytes_.share_done(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The line of a place in the window, from 1.
  [[nodiscard]] std::size_t line_of(const char* place) const { return position_of(place).line; }
  /// Throws an error that names the file, line and column of a place in the window.
  [[noreturn]] void refuse(const char* place, std::string_view message) const;

 private:
  struct Position {
    std::size_t line = 1;
    std::size_t column = 1;
  };

  [[nodiscard]] Position position_of(const char* place) const;
  void grow();
  void check_encoding(std::string_view text) const;

  std::filesystem::path path_;
  QueryContext& context_;
  ByteInput bytes_;
  std::unique_ptr<Arena> memory_;
  std::span<char> buffer_;
  Position first_;  // of the buffer's start
  const char* start_ = nullptr;
  const char* end_ = nullptr;
  std::size_t held_back_ = 0;  // the bytes after the window, of a character that may be incomplete
  bool is_last_ = false;
  char line_break_ = '\n';
};

}  // namespace iskra::inline io
