#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/memory_tracker.h"

namespace iskra::inline base {

/// A bump allocator for values without destructors. Everything in it is freed at once.
class Arena {
 public:
  /// Kernels may write this many bytes past the end of a padded buffer.
  static constexpr std::size_t padding = 256;

  /// The budget, if any, must outlive the arena or be replaced by `reset`.
  explicit Arena(MemoryTracker* tracker = nullptr) : tracker_(tracker) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Room for `count` values, not initialised.
  template <class T>
  T* allocate(std::size_t count) {
    const std::size_t bytes = (count * sizeof(T) + alignment - 1) & ~(alignment - 1);
    if (bytes > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      grow(bytes);
    void* start = next_;
    next_ += bytes;
    return static_cast<T*>(start);
  }

  template <class T>
  T* allocate_padded(std::size_t count) {
    return allocate<T>(count + padding / sizeof(T));
  }

  template <class T>
  T* allocate_zeroed(std::size_t count) {
    return static_cast<T*>(std::memset(static_cast<void*>(allocate<T>(count)), 0, count * sizeof(T)));
  }

  /// Room for text, taken from the far end of the block so that it needs no alignment.
  char* allocate_text(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      grow(size);
    end_ -= size;
    return end_;
  }

  std::string_view keep(std::string_view text) {
    char* copy = allocate_text(text.size());
    text.copy(copy, text.size());
    return {copy, text.size()};
  }

  /// Frees every allocation, and keeps a moderate amount of memory for the next ones.
  void reset() noexcept {
    if (opened_ != small_block || open_blocks_ != 1) return reset_blocks();
    next_ = blocks_.front().start;
    end_ = next_ + small_block;
  }
  void reset(MemoryTracker* tracker) noexcept {
    reset();
    tracker_ = tracker;
  }
  /// Takes its memory out of the budget, which it may then outlive.
  void leave_budget() noexcept;

  /// Makes the next `bytes` of allocations come from one block of just that size.
  void reserve(std::size_t bytes);

  /// The bytes handed out since the last reset.
  [[nodiscard]] std::size_t used() const { return opened_ - static_cast<std::size_t>(end_ - next_); }
  [[nodiscard]] MemoryTracker* tracker() const { return tracker_; }

 private:
  friend class Scratch;

  static constexpr std::size_t alignment = 16;
  /// A first block of this size is free of charge, so that a single row never touches the shared budget.
  static constexpr std::size_t small_block = std::size_t{16} << 10;

  struct Block {
    char* start;
    std::size_t size;
  };

  void reset_blocks() noexcept;
  void grow(std::size_t bytes);
  void open(std::size_t bytes, std::size_t size_if_new);

  // An empty arena points somewhere, so that an allocation of nothing is not null.
  alignas(alignment) static inline char nowhere = 0;

  char* next_ = &nowhere;
  char* end_ = &nowhere;
  MemoryTracker* tracker_;
  std::vector<Block> blocks_;  // the open ones first
  std::size_t open_blocks_ = 0;
  std::size_t opened_ = 0;
  std::size_t charged_ = 0;
  std::unique_ptr<Arena> spare_;  // the head of a list of arenas that were borrowed and given back
  std::unique_ptr<Arena> next_spare_;
};

/// An empty arena on loan from another, which keeps its memory for the next loan.
class Scratch {
 public:
  explicit Scratch(Arena& lender);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  Arena& operator*() const { return *arena_; }
  Arena* operator->() const { return arena_.get(); }

 private:
  Arena& lender_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace iskra::inline base
