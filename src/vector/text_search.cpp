#include "vector/text_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "base/simd.h"
#include "vector/bits.h"
#include "vector/lanes.h"
#include "vector/mask.h"
#include "vector/texts.h"

namespace iskra::inline vector {
namespace {

constexpr std::size_t longest_needle = 16;

/// Sets a bit for each place in the bytes at which the needle starts, 32 places at a time. Gives the end of the bits.
char* mark_starts(std::string_view bytes, std::string_view needle, char* bits) {
  constexpr std::size_t width = 32;
  return vectorized(width, [=]() mutable {
    Lanes<char> wanted[longest_needle];
    for (std::size_t i = 0; i < needle.size(); ++i) wanted[i] = Splat(needle[i]).lanes;
    std::array<char, width + longest_needle> last{};
    for (std::size_t first = 0; first < bytes.size(); first += width, bits += width / 8) {
      const char* window = bytes.data() + first;
      if (bytes.size() - first < last.size()) [[unlikely]]
        window = static_cast<const char*>(std::memcpy(last.data(), window, bytes.size() - first));
      auto matches = Lanes<signed char>{} - 1;
      for (std::size_t i = 0; i < needle.size(); ++i) {
        Lanes<char> shifted;
        std::memcpy(&shifted, window + i, width);
        matches &= shifted == wanted[i];
      }
      const std::uint32_t word = pack_32(reinterpret_cast<Mask>(&matches));
      std::memcpy(bits, &word, sizeof word);
    }
    return bits;
  });
}

/// The first set one of `count` bits from `start` on, counted from there; or -1.
Index first_mark(const char* bits, std::size_t start, Index count) {
  constexpr Index per_load = 56;
  const auto first_after = [=](Index skipped) {
    const std::uint64_t word = load_word<std::uint64_t>(bits + (start + skipped) / 8) >> start % 8;
    return std::countr_zero(word | std::uint64_t{1} << per_load);
  };
  Index found = first_after(0);
  for (Index seen = per_load; (found == seen) & (seen < count); seen += per_load) found += first_after(seen);
  // The shift gives all ones where it lies past the count.
  return found | (count - 1 - found) >> 31;
}

}  // namespace

Mask rows_starting_with(Arena& arena, const Vector& texts, std::string_view prefix, Mask rows) {
  const TextView* values = texts.values<TextView>();
  const TextView start(prefix.substr(0, TextView::prefix_size));
  const std::uint64_t compared = ((std::uint64_t{1} << (8 * start.size())) - 1) << 32;
  auto* found = tabulate(arena.allocate<std::uint8_t>(texts.size), texts.size, [=](Index row) {
    return (((values[row].head() ^ start.head()) & compared) == 0) & (values[row].size() >= prefix.size());
  });
  if (prefix.size() <= TextView::prefix_size) return found;
  for (const Index row : rows_in(arena, both(arena, found, rows, texts.size), texts.size)) {
    found[row] = same_bytes(prefix, values[row].view().data()) ? 1 : 0;
  }
  return found;
}

const Index* find_in_texts(Arena& arena, const Vector& texts, std::string_view needle, Mask rows) {
  constexpr std::size_t most_bytes_per_row = 96;
  if (needle.empty() || needle.size() > longest_needle) return nullptr;
  // So many rows stay in the cache.
  constexpr Index block = 256;
  auto* offsets = arena.allocate<Index>(texts.size);
  const Scratch scratch(arena);
  for (Index first = 0; first < texts.size; first += block, scratch->reset()) {
    const Index size = std::min(block, texts.size - first);
    const TextView* slots = texts.values<TextView>() + first;
    std::optional<std::string_view> run = long_text_run(slots, size);
    if (!run) {
      const Mask wanted = rows == nullptr ? nullptr : rows + first;
      const std::size_t bytes = long_text_bytes(slots, size, wanted);
      if (bytes > most_bytes_per_row * block) return nullptr;
      auto* copies = scratch->allocate<TextView>(size);
      const std::span room(scratch->allocate_text(bytes), bytes);
      copy_texts(std::exchange(slots, copies), size, wanted, copies, room);
      run = {room.data(), bytes};
    }
    if (run->size() > most_bytes_per_row * block) return nullptr;
    // The short texts lie in their slots, which are searched as bytes too.
    const std::string_view slot_bytes(reinterpret_cast<const char*>(slots), size * sizeof(TextView));
    char* bits = scratch->allocate_padded<char>((slot_bytes.size() + run->size()) / 8);
    char* run_bits = mark_starts(slot_bytes, needle, bits);
    std::fill_n(mark_starts(*run, needle, run_bits), sizeof(std::uint64_t), 0);
    // This wraps, and wraps back when a long text's address is added.
    const std::uintptr_t to_bit = 8 * (run_bits - bits) - reinterpret_cast<std::uintptr_t>(run->data());
    tabulate(offsets + first, size, [=](Index row) {
      const std::uint64_t own = row * sizeof(TextView) + sizeof(std::uint32_t);
      const std::uint64_t start = own ^ ((own ^ (slots[row].tail() + to_bit)) & slots[row].long_mask());
      return first_mark(bits, start, static_cast<Index>(slots[row].size() - needle.size() + 1));
    });
  }
  return offsets;
}

}  // namespace iskra::inline vector
