#include "vector/hash_table.h"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "base/interrupt.h"
#include "vector/compare.h"
#include "vector/gather.h"

namespace iskra::inline vector {
namespace {

/// So many rows' words stay in the first-level cache.
constexpr Index block_rows = 256;
constexpr Index cached_groups = 1 << 13;
/// A longer text stands in the words by its hash.
constexpr std::size_t longest_packed = 24;

struct Needs {
  std::size_t words;
  int bits;  // all 0 for NULL
};

Needs needs_of(Storage storage) {
  if (storage == Storage::text) return {3, 5};
  if (!is_flat(storage)) return {1, 1};
  const std::size_t width = width_of(storage);
  return width < 8 ? Needs{0, static_cast<int>(8 * width + 1)} : Needs{width / 8, 1};
}

template <class T>
T normal_number(T value) {
  return value != value ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
}

/// One key's part of the words of a block.
struct Target {
  std::uint64_t* words;
  std::uint64_t* shared;
  std::size_t width;
  int shift;
};

template <class T>
void pack_values(const Vector& key, Index first, Index size, Target to) {
  const T* values = key.values<T>() + first;
  const Mask valid = key.valid == nullptr ? nullptr : key.valid + first;
  for (Index row = 0; row < size; ++row, to.words += to.width, to.shared += to.width) {
    // The negation of `present` is all ones, or zero for a NULL.
    const std::uint64_t present = is_set(valid, row) ? 1 : 0;
    std::array<std::uint64_t, (sizeof(T) + 7) / 8> bits{};
    if constexpr (std::is_floating_point_v<T>) {
      const T value = normal_number(values[row]);
      std::memcpy(bits.data(), &value, sizeof(T));
    } else {
      std::memcpy(bits.data(), values + row, sizeof(T));
    }
    if constexpr (sizeof(T) < 8) {
      *to.shared |= ((bits[0] << 1 | 1) & -present) << to.shift;
    } else {
      for (std::size_t i = 0; i < bits.size(); ++i) to.words[i] = bits[i] & -present;
      *to.shared |= present << to.shift;
    }
  }
}

/// Whether the words tell all these texts apart.
bool pack_texts(const Vector& key, Index first, Index size, Target to) {
  const TextView* texts = key.values<TextView>() + first;
  const Mask valid = key.valid == nullptr ? nullptr : key.valid + first;
  // All texts are taken for short at first, which saves a branch that is hard to predict.
  std::array<Index, block_rows> long_rows;
  std::size_t count = 0;
  for (Index row = 0; row < size; ++row) {
    if (!is_set(valid, row)) continue;
    to.words[row * to.width] = texts[row].head();
    to.words[row * to.width + 1] = texts[row].tail();
    to.shared[row * to.width] |= std::uint64_t{1} << to.shift;
    long_rows[count] = row;
    count += texts[row].is_inline() ? 0 : 1;
  }
  bool exact = true;
  for (const Index row : std::span(long_rows).first(count)) {
    const std::string_view text = texts[row].view();
    std::uint64_t* words = to.words + row * to.width;
    if (text.size() > longest_packed) {
      exact = false;
      words[1] = hash_text(text);
    } else {
      // Three words, which overlap as needed, hold the bytes. The size stands beside the bit that says "not NULL".
      const std::size_t last = text.size() - sizeof(std::uint64_t);
      words[0] = load_word<std::uint64_t>(text.data());
      words[1] = load_word<std::uint64_t>(text.data() + last / 2);
      words[2] = load_word<std::uint64_t>(text.data() + last);
      to.shared[row * to.width] |= (text.size() - TextView::longest_inline) << (to.shift + 1);
    }
  }
  return exact;
}

[[gnu::always_inline]] inline std::uint32_t hash_words(const std::uint64_t* words, std::size_t width) {
  // An address differs from run to run, so no data can be made to collide. No result depends on it.
  const std::uint64_t seed = std::bit_cast<std::uintptr_t>(&block_rows);
  std::uint64_t hash = seed;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < width; i += 2) hash = mix_hash(hash ^ words[i], i + 1 < width ? seed ^ words[i + 1] : 0);
  return static_cast<std::uint32_t>(hash ^ hash >> 32);
}

/// Calls `work` with the width as a constant where it is a common one, and otherwise with 0.
template <class Work>
void with_width(std::size_t width, Work work) {
  // clang-format off
  switch (width) {
    case 1: return work(std::integral_constant<std::size_t, 1>());
    case 2: return work(std::integral_constant<std::size_t, 2>());
    case 4: return work(std::integral_constant<std::size_t, 4>());
    default: return work(std::integral_constant<std::size_t, 0>());
  }
  // clang-format on
}

}  // namespace

/// Some rows of a batch, packed.
struct HashTable::Block {
  std::span<const Vector> keys;
  std::uint64_t* words;
  Index first = 0;
  Index size = 0;
  /// Whether equal words mean equal keys.
  bool exact = true;
};

HashTable::HashTable(const Schema& keys, MemoryTracker* tracker)
    : tracker_(tracker),
      slots_(tracker, 1, 0),
      words_(tracker),
      added_rows_(tracker),
      dense_(tracker),
      keys_(keys, tracker) {
  Place place{.shift = 64};
  for (const Field& key : keys) {
    const Needs needs = needs_of(storage_of(key.type));
    if (place.shift + needs.bits > 64) place = {.shared_word = width_++};
    place.word = needs.words == 0 ? 0 : std::exchange(width_, width_ + needs.words);
    places_.push_back(place);
    place.shift += needs.bits;
  }
}

void HashTable::pack(Block& block) const {
  std::fill_n(block.words, block.size * width_, 0);
  block.exact = true;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Vector& key = block.keys[i];
    const Target to{block.words + places_[i].word, block.words + places_[i].shared_word, width_, places_[i].shift};
    if (key.storage == Storage::text) {
      block.exact = pack_texts(key, block.first, block.size, to) && block.exact;
    } else if (is_flat(key.storage)) {
      with_flat_type(key.storage, [&]<class T>(T) { pack_values<T>(key, block.first, block.size, to); });
    } else {
      block.exact = false;
      for (Index row = 0; row < block.size; ++row) to.words[row * width_] = hash_of({&key, block.first + row});
    }
  }
}

bool HashTable::confirm(const Block& block, Index row, Index group) const {
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Vector& key = block.keys[i];
    if (is_flat(key.storage) && key.storage != Storage::text) continue;
    const Cell known = group < size() ? Cell{&keys()[i], group} : Cell{&key, added_rows_[group - size()]};
    if (!equal({&key, block.first + row}, known)) return false;
  }
  return true;
}

template <std::size_t known_width, class Missing>
void HashTable::probe(const Block& block, Index* groups, Missing missing) const {
  const std::size_t width = known_width != 0 ? known_width : width_;
  std::uint32_t* slots = slots_.data();
  const std::uint64_t* known = words_.data();
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  const Index rows = block.size;
  const bool exact = block.exact;
  std::array<std::uint32_t, block_rows> hashes;
  const std::uint64_t* packed = block.words;
  for (Index row = 0; row < rows; ++row) {
    hashes[row] = hash_words(packed + row * width, width);
    __builtin_prefetch(slots + (hashes[row] & mask));
  }
  if (size() > cached_groups) {
    for (Index row = 0; row < rows; ++row)
      __builtin_prefetch(known + (std::max(slots[hashes[row] & mask] & mask, 1U) - 1) * width);
  }
  for (Index row = 0; row < rows; ++row) {
    const std::uint64_t* words = packed + row * width;
    const std::uint32_t tag = hashes[row] & ~mask;
    for (std::uint32_t position = hashes[row] & mask;; position = (position + 1) & mask) {
      const std::uint32_t slot = slots[position];
      if (slot == 0) {
        groups[row] = missing(row, words, slots[position], tag);
        break;
      }
      if ((slot ^ tag) > mask) continue;
      const auto group = static_cast<Index>((slot ^ tag) - 1);
      std::uint64_t difference = 0;
      for (std::size_t i = 0; i < width; ++i) difference |= words[i] ^ known[group * width + i];
      if (difference == 0 && (exact || confirm(block, row, group))) [[likely]] {
        groups[row] = group;
        break;
      }
    }
  }
}

void HashTable::make_room(std::size_t more) {
  const std::size_t groups = size() + added_rows_.size();
  checked_count(static_cast<std::int64_t>(groups + more));
  words_.extend(more * width_);
  words_.truncate(groups * width_);
  // A collision costs a mispredicted branch, so a table that fits the cache is kept nearly empty.
  constexpr std::size_t cached_slots = 1 << 16;
  constexpr std::size_t sparse_slots = 1 << 22;
  std::size_t wanted = std::max(2 * (groups + more), std::min(32 * groups, cached_slots));
  if (wanted <= slots_.size()) return;
  wanted = std::max(wanted, std::min(8 * groups, sparse_slots));
  slots_ = Buffer<std::uint32_t>(tracker_);
  slots_.resize(std::bit_ceil(wanted), 0);
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  std::array<std::uint32_t, block_rows> hashes;
  for (std::size_t first = 0; first < groups; first += block_rows) {
    const std::size_t count = std::min<std::size_t>(block_rows, groups - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash_words(words_.data() + (first + i) * width_, width_);
      __builtin_prefetch(&slots_[hashes[i] & mask]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t position = hashes[i] & mask;
      while (slots_[position] != 0) position = (position + 1) & mask;
      slots_[position] = (hashes[i] & ~mask) | static_cast<std::uint32_t>(first + i + 1);
    }
  }
}

Index* HashTable::insert_ascending(Arena& arena, std::span<const Vector> keys, Index rows) {
  if (is_hashed_ || dense_.is_in_use() || keys.size() != 1 || keys[0].valid != nullptr || rows == 0) return nullptr;
  const auto number = [&]<class T>(const T* values) -> Index* {
    const T last = size() == 0 ? values[0] : this->keys()[0].values<T>()[size() - 1];
    if (values[0] < last || !std::is_sorted(values, values + rows)) return nullptr;
    checked_count(std::int64_t{size()} + rows);
    auto* groups = arena.allocate<Index>(rows);
    added_rows_.truncate(0);
    Index* added = added_rows_.extend(rows + std::size_t{1});
    Index count = size() == 0 || values[0] != last ? 1 : 0;
    added[0] = 0;
    groups[0] = size() + count - 1;
    for (Index row = 1, known = size(); row < rows; ++row) {
      added[count] = row;
      count += values[row] != values[row - 1] ? 1 : 0;
      groups[row] = known + count - 1;
    }
    added_rows_.truncate(count);
    keys_.append(keys, added_rows());
    return groups;
  };
  if (keys[0].storage == Storage::int32) return number(keys[0].values<std::int32_t>());
  return keys[0].storage == Storage::int64 ? number(keys[0].values<std::int64_t>()) : nullptr;
}

bool HashTable::insert_dense(Arena& arena, std::span<const Vector> keys, Index* groups) {
  if (dense_.is_in_use() && dense_.find(keys, groups)) return true;
  if (!dense_.cover(arena, this->keys(), keys, rows_seen_)) return false;
  if (std::exchange(is_hashed_, false)) {
    slots_ = Buffer<std::uint32_t>(tracker_, 1, 0);
    words_ = Buffer<std::uint64_t>(tracker_);
  }
  dense_.add(keys, size(), groups, added_rows_);
  keys_.append(keys, added_rows());
  return true;
}

void HashTable::pack_known_keys() {
  is_hashed_ = true;
  for (Block block{keys()}; block.first < size(); block.first += block.size) {
    block.size = std::min(block_rows, size() - block.first);
    block.words = words_.extend(block.size * width_);
    pack(block);
  }
}

Index* HashTable::insert(Arena& arena, std::span<const Vector> keys, Index rows) {
  auto* groups = arena.allocate<Index>(rows);
  added_rows_.truncate(0);
  rows_seen_ += rows;
  if (insert_dense(arena, keys, groups)) return groups;
  // The slots follow from the words, when room is first made.
  if (!is_hashed_) pack_known_keys();
  if (few_.find(arena, this->keys(), keys, groups)) return groups;
  Block block{keys, arena.allocate<std::uint64_t>(std::min(rows, block_rows) * width_)};
  for (; block.first < rows; block.first += block.size) {
    block.size = std::min(block_rows, rows - block.first);
    pack(block);
    make_room(block.size);
    with_width(width_, [&](auto known_width) {
      const std::size_t width = known_width != 0 ? known_width : width_;
      const auto add = [&](Index row, const std::uint64_t* words, std::uint32_t& slot, std::uint32_t tag) {
        const Index group = size() + static_cast<Index>(added_rows_.size());
        added_rows_.push_back(block.first + row);
        std::copy_n(words, width, words_.extend(width));
        slot = tag | static_cast<std::uint32_t>(group + 1);
        return group;
      };
      probe<known_width>(block, groups + block.first, add);
    });
  }
  keys_.append(keys, added_rows());
  if (rows_seen_ >= block_rows) few_.index(arena, this->keys());
  return groups;
}

bool HashTable::number(const Vector& key, Index most, Buffer<Index>& groups) {
  constexpr Index batch = 4096;
  Arena scratch(tracker_);
  for (Index first = 0, rows = 0; first < key.size && size() <= most; first += rows) {
    check_interrupt();
    scratch.reset();
    rows = std::min(batch, key.size - first);
    const Vector part = slice(scratch, key, first, rows);
    std::copy_n(insert(scratch, {&part, 1}, rows), rows, groups.extend(rows));
  }
  return size() <= most;
}

Index* HashTable::find(Arena& arena, std::span<const Vector> keys, Index rows) const {
  auto* groups = arena.allocate<Index>(rows);
  if (dense_.is_in_use()) {
    dense_.find(keys, groups);
    return groups;
  }
  if (few_.find(arena, this->keys(), keys, groups)) return groups;
  Block block{keys, arena.allocate<std::uint64_t>(std::min(rows, block_rows) * width_)};
  for (; block.first < rows; block.first += block.size) {
    block.size = std::min(block_rows, rows - block.first);
    pack(block);
    with_width(width_, [&](auto known_width) {
      probe<known_width>(block, groups + block.first, [](auto&&...) { return absent; });
    });
  }
  return groups;
}

}  // namespace iskra::inline vector
