// Sets of a join's keys, by which rows are dropped long before they reach the join.
#pragma once

#include <bit>
#include <optional>
#include <span>

#include "base/buffer.h"
#include "vector/vector.h"

namespace iskra::inline exec {

/// Whether a vector holds integers, of which a KeyBitmap can be made.
inline bool has_integers(const Vector& keys) {
  return keys.storage == Storage::int32 || keys.storage == Storage::int64;
}

/// Calls `work` with the values of a vector that `has_integers`.
template <class Work>
decltype(auto) with_integers(const Vector& keys, Work work) {
  return keys.storage == Storage::int32 ? work(keys.values<std::int32_t>()) : work(keys.values<std::int64_t>());
}

/// A bit for each integer from the least key to the greatest.
class KeyBitmap {
 public:
  /// Nothing for other keys than integers, and where they lie too far apart.
  static std::optional<KeyBitmap> of(const Vector& keys, MemoryTracker& tracker);

  /// A key outside the range gets the position after the last, whose bit is never set.
  [[nodiscard]] std::uint64_t position(std::int64_t key) const {
    // A key below the least wraps around to a huge distance.
    return std::min(static_cast<std::uint64_t>(key) - least_, size_);
  }
  [[nodiscard]] bool test(std::uint64_t position) const { return (words_[position / 64] >> position % 64 & 1) != 0; }
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }

 private:
  KeyBitmap(std::uint64_t least, std::uint64_t size, MemoryTracker& tracker)
      : least_(least), size_(size), words_(&tracker, size / 64 + 1, 0) {}

  std::uint64_t least_;
  std::uint64_t size_;
  Buffer<std::uint64_t> words_;
};

/// Tells of most values that they are none of some keys: by a bitmap where that is small, or else by a Bloom filter.
class KeyFilter {
 public:
  /// With `matches_null`, NULL passes too.
  KeyFilter(const Vector& keys, bool matches_null, MemoryTracker& tracker);

  /// Those of the rows, or of all rows, whose values may be keys. It reuses the memory of `rows`.
  std::span<Index> keep(Arena& arena, const Vector& values, std::optional<std::span<Index>> rows) const;

 private:
  /// Two bits of one word stand for a hash.
  static std::uint64_t bits_of(std::uint64_t hash) {
    return std::uint64_t{1} << hash % 64 | std::uint64_t{1} << hash / 64 % 64;
  }
  [[nodiscard]] std::uint64_t& word_of(std::uint64_t hash) const { return bloom_[hash >> 32 & (bloom_.size() - 1)]; }

  std::optional<KeyBitmap> bitmap_;
  Buffer<std::uint64_t> bloom_;
  bool matches_null_;
};

}  // namespace iskra::inline exec
