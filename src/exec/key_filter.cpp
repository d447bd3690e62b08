#include "exec/key_filter.h"

#include <algorithm>
#include <limits>

#include "base/interrupt.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra::inline exec {
namespace {

/// Keeps the rows for which `passes(i, row)` holds, with no branch on that.
template <class Passes>
std::span<Index> keep_if(Arena& arena, Index size, std::optional<std::span<Index>> rows, Passes passes) {
  Index* kept = rows ? rows->data() : arena.allocate<Index>(size);
  std::size_t count = 0;
  const auto test = [&](Index i, Index row) {
    kept[count] = row;
    count += passes(i, row) ? 1 : 0;
  };
  if (rows) {
    for (Index i = 0; i < std::ssize(*rows); ++i) test(i, kept[i]);
  } else {
#pragma GCC unroll 4
    for (Index row = 0; row < size; ++row) test(row, row);
  }
  return {kept, count};
}

}  // namespace

std::optional<KeyBitmap> KeyBitmap::of(const Vector& keys, MemoryTracker& tracker) {
  if (!has_integers(keys)) return std::nullopt;
  return with_integers(keys, [&](const auto* values) -> std::optional<KeyBitmap> {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::min();
    checked_loop(0, keys.size, [&](Index row) {
      if (keys.is_null(row)) return;
      least = std::min<std::int64_t>(least, values[row]);
      greatest = std::max<std::int64_t>(greatest, values[row]);
    });
    // Clearing a word costs far less than hashing a key, so the bits may be sparse while they fit the cache.
    const Int128 size = std::max<Int128>(Int128{greatest} - least + 1, 0);
    const std::int64_t rows = keys.size;
    const auto affordable = static_cast<std::int64_t>(std::min<std::size_t>(tracker.limit() / 4, 1 << 23));
    if (size >
        std::max(std::min((rows + 16) << 13, affordable), std::min<std::int64_t>(rows * 128, std::int64_t{1} << 31)))
      return std::nullopt;
    KeyBitmap bitmap(static_cast<std::uint64_t>(least), static_cast<std::uint64_t>(size), tracker);
    checked_loop(0, keys.size, [&](Index row) {
      if (keys.is_null(row)) return;
      const std::uint64_t position = bitmap.position(values[row]);
      bitmap.words_[position / 64] |= std::uint64_t{1} << position % 64;
    });
    return bitmap;
  });
}

KeyFilter::KeyFilter(const Vector& keys, bool matches_null, MemoryTracker& tracker)
    : bitmap_(KeyBitmap::of(keys, tracker)), bloom_(&tracker), matches_null_(matches_null) {
  if (bitmap_) return;
  constexpr Index keys_per_word = 4;
  bloom_.resize(std::bit_ceil(static_cast<std::size_t>(keys.size / keys_per_word + 1)), 0);
  Arena arena(&tracker);
  const std::uint64_t* hashes = hash_rows(arena, keys);
  checked_loop(0, keys.size, [&](Index row) { word_of(hashes[row]) |= bits_of(hashes[row]); });
}

std::span<Index> KeyFilter::keep(Arena& arena, const Vector& values, std::optional<std::span<Index>> rows) const {
  const Vector flat = expand(arena, values);
  const auto keep_with = [&](auto is_key) {
    if (flat.valid == nullptr) return keep_if(arena, flat.size, rows, is_key);
    return keep_if(arena, flat.size, rows, [is_key, valid = flat.valid, null = matches_null_](Index i, Index row) {
      const bool is_present = valid[row] != 0;
      return (is_key(i, row) & is_present) | (null & !is_present);
    });
  };
  if (bitmap_) {
    return with_integers(flat, [&, &bitmap = *bitmap_](const auto* keys) {
      return keep_with([keys, &bitmap](Index /*i*/, Index row) { return bitmap.test(bitmap.position(keys[row])); });
    });
  }
  const std::uint64_t* hashes = hash_rows(arena, rows ? gather(arena, flat, *rows) : flat);
  return keep_with(
      [&](Index i, Index /*row*/) { return (word_of(hashes[i]) & bits_of(hashes[i])) == bits_of(hashes[i]); });
}

}  // namespace iskra::inline exec
