// The slot of a STRING or a BINARY.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include <array>
#include "base/text_bytes.h"

namespace iskra::inline vector {

static_assert(std::endian::native == std::endian::little, "A TextView reads its bytes as words");

/// Sixteen bytes, as in Arrow's string view: the size, and then either a short text padded with zeros, or the first
/// four bytes of a long one and its address. Most comparisons so follow no pointer. All zeros are the empty text.
class TextView {
 public:
  static constexpr std::size_t longest_inline = 12;
  static constexpr std::size_t prefix_size = 4;

  TextView() = default;
  TextView(std::uint64_t head, std::uint64_t tail) : head_(head), tail_(tail) {}
  /// Copies a short text. A long one must live as long as the slot.
  [[gnu::always_inline]] explicit TextView(std::string_view text) : head_(text.size()), tail_(0) {
    const char* bytes = text.data();
    const std::size_t size = text.size();
    if (size < prefix_size) {
      const auto byte = [bytes](std::size_t at) { return load_widened<std::uint8_t>(bytes + at) << (32 + 8 * at); };
      if (size > 0) head_ |= byte(0) | byte(size / 2) | byte(size - 1);
      return;
    }
    if (size > longest) [[unlikely]]
      refuse_size(size);
    const Shape& shape = shape_of(size);
    const std::uint64_t middle = load_widened<std::uint32_t>(bytes + shape.middle) * shape.middle_factor >> 32;
    const std::uint64_t last = load_widened<std::uint32_t>(bytes + size - 4) * shape.last_factor;
    head_ |= load_widened<std::uint32_t>(bytes) << 32;
    tail_ = middle | last | (reinterpret_cast<std::uintptr_t>(bytes) & long_mask(size));
  }

  /// The same, more quickly, for a text from whose start `longest_inline` bytes can be read.
  [[gnu::always_inline]] static TextView of_padded(std::string_view text) {
    if (text.size() > longest) [[unlikely]]
      refuse_size(text.size());
    const Shape& shape = shape_of(text.size());
    return {text.size() | (load_widened<std::uint32_t>(text.data()) & shape.prefix_bits) << 32,
            (load_word<std::uint64_t>(text.data() + prefix_size) & shape.tail_bits) |
                (reinterpret_cast<std::uintptr_t>(text.data()) & long_mask(text.size()))};
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::uint32_t>(head_); }
  [[nodiscard]] bool is_inline() const { return size() <= longest_inline; }
  /// All ones for a long text, and zero for a short one. They often alternate at random, which a branch would miss.
  [[nodiscard]] std::uint64_t long_mask() const { return long_mask(size()); }

  /// A short text lies in the slot itself, so take the view from the vector, and never from a copy of the slot.
  [[nodiscard]] std::string_view view() const& { return {data(), size()}; }
  std::string_view view() const&& = delete;

  /// The size in the low half, and the first four bytes in the high one.
  [[nodiscard]] std::uint64_t head() const { return head_; }
  /// The other bytes of a short text, or the address of a long one.
  [[nodiscard]] std::uint64_t tail() const { return tail_; }
  /// The first four bytes, padded with zeros, as a number that is in the order of the texts.
  [[nodiscard]] std::uint32_t first_four() const { return std::byteswap(static_cast<std::uint32_t>(head_ >> 32)); }
  /// The same for the eight bytes after the first `skipped`, which the text has.
  [[nodiscard]] std::uint64_t eight_after(std::size_t skipped) const {
    const std::size_t place = std::min(skipped, std::max(size(), longest_inline) - 8);
    // Two shifts, since one of 64 bits is undefined.
    const std::size_t half = 4 * (skipped - place);
    return word_at(place) << half << half;
  }

  /// Copies the text and gives the end of the copy. It may write `longest_inline` bytes past that end.
  char* copy_padded(char* out) const {
    constexpr std::size_t piece = longest_inline;
    const char* bytes = data();
    if (size() > 3 * piece) return copy_text(view(), out);
    // Three pieces, which overlap as needed, cover any such size without a branch.
    const std::size_t last = (size() - piece) & long_mask();
    std::memcpy(out, bytes, piece);
    std::memcpy(out + last / 2, bytes + last / 2, piece);
    std::memcpy(out + last, bytes + last, piece);
    return out + size();
  }

  [[gnu::always_inline]] friend bool operator==(const TextView& left, const TextView& right) {
    if (((left.head_ ^ right.head_) | ((left.tail_ ^ right.tail_) & ~left.long_mask())) != 0) return false;
    if (left.is_inline()) return true;
    if (left.size() > prefix_size + 24) return std::memcmp(left.data(), right.data(), left.size()) == 0;
    // Three words, which overlap as needed, cover the rest.
    const auto difference = [&](std::size_t place) { return left.word_at(place) ^ right.word_at(place); };
    const std::size_t last = left.size() - 8;
    return (difference(prefix_size) | difference((prefix_size + last) / 2) | difference(last)) == 0;
  }

  friend std::strong_ordering operator<=>(const TextView& left, const TextView& right) {
    const auto [one, other] = deciding_words(left, right);
    return one <=> other;
  }
  /// This takes no branch on the answer.
  friend bool operator<(const TextView& left, const TextView& right) {
    const auto [one, other] = deciding_words(left, right);
    return one < other;
  }

 private:
  static constexpr std::size_t longest = std::numeric_limits<std::uint32_t>::max();

  /// How the bytes of a text of one size go into a slot. A table of these takes the place of branches on the size.
  struct Shape {
    std::uint32_t prefix_bits;
    /// Four bytes from here on and the last four make up the tail. The factors shift them into place.
    std::uint32_t middle;
    std::uint64_t middle_factor;
    std::uint64_t last_factor;
    std::uint64_t tail_bits;
  };

  static const Shape& shape_of(std::size_t size) {
    // The last entry stands for all long texts.
    static constexpr auto shapes = [] {
      std::array<Shape, 16> table{};
      const auto low_bytes = [](std::size_t count) { return count == 0 ? 0 : ~std::uint64_t{0} >> (64 - 8 * count); };
      for (std::size_t bytes = 0; bytes < table.size(); ++bytes) {
        Shape& shape = table[bytes];
        shape.prefix_bits = static_cast<std::uint32_t>(low_bytes(std::min(bytes, prefix_size)));
        if (bytes < prefix_size || bytes > longest_inline) continue;
        const std::size_t rest = bytes - prefix_size;
        shape.middle = static_cast<std::uint32_t>(std::min<std::size_t>(rest, 4));
        shape.middle_factor = std::uint64_t{1} << (8 * shape.middle);
        shape.last_factor = rest < 4 ? 0 : std::uint64_t{1} << (8 * (rest - 4));
        shape.tail_bits = low_bytes(rest);
      }
      return table;
    }();
    return shapes[(size | long_mask(size)) % shapes.size()];
  }

  /// The difference wraps for a long text, and the shift spreads its sign. A comparison would become a branch.
  static std::uint64_t long_mask(std::size_t size) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(longest_inline - size) >> 63);
  }

  [[nodiscard]] std::uint64_t word_at(std::size_t place) const {
    return std::byteswap(load_word<std::uint64_t>(data() + place));
  }

  /// Two numbers that compare as the texts do.
  static std::pair<std::uint64_t, std::uint64_t> deciding_words(const TextView& left, const TextView& right) {
    if (left.first_four() != right.first_four()) return {left.first_four(), right.first_four()};
    // Twelve bytes can be read of any text, and zeros sort first, so the padding does no harm.
    const std::size_t last = std::max(std::min(left.size(), right.size()), longest_inline) - 8;
    for (std::size_t place = prefix_size;; place = std::min(place + 8, last)) {
      if (left.word_at(place) != right.word_at(place)) return {left.word_at(place), right.word_at(place)};
      if (place == last) return {left.size(), right.size()};
    }
  }

  [[noreturn]] static void refuse_size(std::size_t size);

  [[nodiscard]] const char* data() const {
    const std::uintptr_t own = reinterpret_cast<std::uintptr_t>(this) + sizeof(std::uint32_t);
    return reinterpret_cast<const char*>(own ^ ((own ^ tail_) & long_mask()));  // NOLINT(performance-no-int-to-ptr)
  }

  std::uint64_t head_;
  std::uint64_t tail_;
};

}  // namespace iskra::inline vector
