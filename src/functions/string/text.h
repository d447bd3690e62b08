// What the functions of texts share.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/utf8.h"
#include "expr/call.h"
#include "expr/function.h"

namespace iskra::inline functions {

/// Makes one row's text piece by piece. A long one grows in the arena, so the memory limit holds.
class TextBuilder {
 public:
  explicit TextBuilder(Arena& arena) : arena_(arena) {}
  TextBuilder(const TextBuilder&) = delete;
  TextBuilder& operator=(const TextBuilder&) = delete;
  ~TextBuilder() = default;

  /// Makes the text `count` bytes longer, and gives the first of them.
  char* extend(std::size_t count) {
    if (count > pause_ - size_) [[unlikely]]
      grow(count);
    return start_ + std::exchange(size_, size_ + count);
  }
  void append(std::string_view text) { copy_text(text, extend(text.size())); }
  void append(char c) { *extend(1) = c; }
  void append(std::size_t count, char c) { std::fill_n(extend(count), count, c); }

  [[nodiscard]] std::size_t size() const { return size_; }

  std::string_view finish() {
    if (start_ != short_.data()) return {start_, size_};
    char* kept = arena_.allocate_text(size_);
    copy_text({start_, size_}, kept);
    return {kept, size_};
  }

 private:
  void grow(std::size_t count);

  Arena& arena_;
  std::array<char, 256> short_;  // NOLINT(*-member-init): filling it would cost more than most rows do
  char* start_ = short_.data();
  std::size_t size_ = 0;
  std::size_t capacity_ = short_.size();
  /// The size past which `grow` next runs: when the room is used up, or the deadline is due for a check.
  std::size_t pause_ = capacity_;
};

std::string_view join_texts(Arena& arena, std::initializer_list<std::string_view> pieces);

/// The text, or a copy with U+FFFD for each invalid sequence, as Java reads it.
std::string_view valid_text(Arena& arena, std::string_view text);

/// Whether a quick look shows that each character of an argument is one byte.
bool is_ascii_argument(const Call& call, std::size_t position);

std::string_view lower_case(Arena& arena, std::string_view text);
std::string_view upper_case(Arena& arena, std::string_view text);

/// The characters of a text, or the bytes of a binary, so that one body serves both.
template <class Text>
struct Units;

template <>
struct Units<std::string_view> {
  static std::string_view bytes(std::string_view text) { return text; }
  static std::size_t count(std::string_view text) { return character_count(text); }
  static std::size_t prefix(std::string_view text, std::size_t count) { return prefix_size(text, count); }
};

template <>
struct Units<Bytes> {
  static std::string_view bytes(Bytes binary) { return binary.bytes; }
  static std::size_t count(std::string_view bytes) { return bytes.size(); }
  static std::size_t prefix(std::string_view bytes, std::size_t count) { return std::min(bytes.size(), count); }
};

}  // namespace iskra::inline functions
