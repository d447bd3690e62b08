// The bytes of a text.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

namespace iskra::inline base {

/// The bytes in the UTF-8 character that starts with `first`. As in Spark, a byte that starts none counts as one.
inline std::size_t character_size(char first) {
  const auto byte = static_cast<unsigned char>(first);
  return byte < 0xC2 || byte > 0xF4 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

/// Copies a text to `out`, and gives the end of the copy. Short texts take no call, and few branches.
inline char* copy_text(std::string_view text, char* out) {
  const char* in = text.data();
  const std::size_t size = text.size();
  const auto copy = [=](std::size_t at, std::size_t count) { std::memcpy(out + at, in + at, count); };
  if (size > 32) {
    copy(0, size);
  } else if (size > 16) {
    copy(0, 16);
    copy(size - 16, 16);
  } else if (size >= 4) {
    const std::size_t step = size / 8 * 4;
    copy(0, 4);
    copy(step, 4);
    copy(size - 4 - step, 4);
    copy(size - 4, 4);
  } else if (size > 0) {
    copy(0, 1);
    copy(size / 2, 1);
    copy(size - 1, 1);
  }
  return out + size;
}

}  // namespace iskra::inline base
