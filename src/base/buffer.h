// Growing arrays for the state of an operator, which counts against the budget.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "base/arena.h"

namespace iskra::inline base {

/// Bytes that can grow. The budget, if any, must outlive them.
class Memory {
 public:
  explicit Memory(MemoryTracker* tracker) : tracker_(tracker) {}
  Memory(Memory&& other) noexcept : tracker_(other.tracker_) { *this = std::move(other); }
  Memory& operator=(Memory&& other) noexcept {
    std::swap(tracker_, other.tracker_);
    std::swap(start_, other.start_);
    std::swap(size_, other.size_);
    std::swap(charged_, other.charged_);
    return *this;
  }
  ~Memory();

  /// Only the first `kept` bytes keep their content.
  void grow_to(std::size_t bytes, std::size_t kept);
  [[nodiscard]] void* start() const { return start_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  MemoryTracker* tracker_;
  char* start_ = nullptr;
  std::size_t size_ = 0;
  std::size_t charged_ = 0;
};

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Buffer(MemoryTracker* tracker) : memory_(tracker) {}
  Buffer(MemoryTracker* tracker, std::size_t size, const T& value) : memory_(tracker) { resize(size, value); }

  /// Adds `count` values that are not initialised, and gives the first.
  T* extend(std::size_t count) {
    if ((size_ + count) * sizeof(T) > memory_.size()) [[unlikely]]
      memory_.grow_to((size_ + count) * sizeof(T), size_ * sizeof(T));
    return data() + std::exchange(size_, size_ + count);
  }
  void push_back(const T& value) { *extend(1) = value; }
  void resize(std::size_t size, const T& value = {}) {
    if (const std::size_t added = size - std::min(size, size_)) std::fill_n(extend(added), added, value);
    size_ = size;
  }
  void truncate(std::size_t size) { size_ = size; }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.start()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }
  T& operator[](std::size_t position) const { return data()[position]; }

 private:
  Memory memory_;
  std::size_t size_ = 0;
};

}  // namespace iskra::inline base
