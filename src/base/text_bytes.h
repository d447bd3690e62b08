// The bytes of a text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace iskra::inline base {

/// The bytes in the UTF-8 character that starts with `first`. As in Spark, a byte that starts none counts as one.
inline std::size_t character_size(char first) {
  const auto byte = static_cast<unsigned char>(first);
  return byte < 0xC2 || byte > 0xF4 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

/// The value at an address that need not be aligned.
template <class Word>
Word load_word(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The same for a narrow unsigned number, with room to be shifted.
template <class Word>
std::uint64_t load_widened(const char* bytes) {
  return load_word<Word>(bytes);
}

/// Whether the bytes at `other` start with the text. Short texts take no call, and no branch on their content.
[[gnu::always_inline]] inline bool same_bytes(std::string_view text, const char* other) {
  const std::size_t size = text.size();
  if (size > 32) return std::memcmp(text.data(), other, size) == 0;
  if (size > 16) {
    const auto difference = [=](std::size_t at) {
      return load_word<std::uint64_t>(text.data() + at) ^ load_word<std::uint64_t>(other + at);
    };
    return (difference(0) | difference(8) | difference(size - 16) | difference(size - 8)) == 0;
  }
  if (size < 4) {
    return size == 0 ||
           ((text[0] ^ other[0]) | (text[size / 2] ^ other[size / 2]) | (text[size - 1] ^ other[size - 1])) == 0;
  }
  const auto difference = [=](std::size_t at) {
    return load_word<std::uint32_t>(text.data() + at) ^ load_word<std::uint32_t>(other + at);
  };
  // Four loads, which overlap as needed, cover any size from 4 to 16.
  const std::size_t step = size / 8 * 4;
  return (difference(0) | difference(step) | difference(size - 4 - step) | difference(size - 4)) == 0;
}

[[gnu::always_inline]] inline bool same_text(std::string_view left, std::string_view right) {
  return left.size() == right.size() && same_bytes(left, right.data());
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
