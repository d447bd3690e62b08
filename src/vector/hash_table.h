// The hash table behind GROUP BY and DISTINCT.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "vector/column_collection.h"
#include "vector/dense_groups.h"
#include "vector/few_groups.h"

namespace iskra::inline vector {

/// Numbers the distinct rows of some key columns, in the order in which they first appear. Keys are equal as in
/// compare.h. Each row's keys are packed into a few words, so that a lookup reads no text and tests no type.
class HashTable {
 public:
  static constexpr Index absent = -1;

  HashTable(const Schema& keys, MemoryTracker* tracker);

  /// Each row's group, which is made where it is new. The keys are not constant.
  Index* insert(Arena& arena, std::span<const Vector> keys, Index rows);
  /// The same with no hashing, for as long as the one key is an integer that has never descended, as in a table that is
  /// sorted by it. Otherwise it does nothing and gives null. An `insert` must follow before any `find`.
  Index* insert_ascending(Arena& arena, std::span<const Vector> keys, Index rows);
  /// The same for one long column, whose groups it appends. It gives up, with false, past `most` groups.
  bool number(const Vector& key, Index most, Buffer<Index>& groups);
  /// The rows of the last `insert` that made groups.
  [[nodiscard]] std::span<const Index> added_rows() const { return added_rows_; }
  /// Each row's group, or `absent`. Threads may do this at once.
  Index* find(Arena& arena, std::span<const Vector> keys, Index rows) const;

  [[nodiscard]] Index size() const { return keys_.size(); }
  /// The keys, by group.
  [[nodiscard]] std::span<const Vector> keys() const { return keys_.columns(); }

 private:
  /// Where a key lies in a row's words: whole words from `word` on, and a few bits of a word that keys share.
  struct Place {
    std::size_t word = 0;
    std::size_t shared_word = 0;
    int shift = 0;
  };
  struct Block;

  bool insert_dense(Arena& arena, std::span<const Vector> keys, Index* groups);
  void pack_known_keys();
  void pack(Block& block) const;
  [[nodiscard]] bool confirm(const Block& block, Index row, Index group) const;
  void make_room(std::size_t more);

  template <std::size_t known_width, class Missing>
  void probe(const Block& block, Index* groups, Missing missing) const;

  MemoryTracker* tracker_;
  std::vector<Place> places_;
  std::size_t width_ = 0;
  /// Until this is set, the groups have no words and no slots.
  bool is_hashed_ = false;
  std::int64_t rows_seen_ = 0;
  /// 0 where empty; otherwise the group plus one in the bits that a position takes, and the hash in the others.
  Buffer<std::uint32_t> slots_;
  Buffer<std::uint64_t> words_;
  Buffer<Index> added_rows_;
  DenseGroups dense_;
  FewGroups few_;
  ColumnCollection keys_;
};

}  // namespace iskra::inline vector
