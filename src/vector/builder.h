#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "vector/vector.h"

namespace iskra::inline vector {

/// Makes a vector of any type, value by value, in an arena.
///
/// For a list, append to `elements()` and then `close()`. For a record, append to each `field(i)` and then `close()`.
/// A map is a list of records: `elements().field(0)` takes the keys.
class Builder {
 public:
  Builder(Arena& arena, const Type& type, Index capacity = 0);

  /// Appends a value of a type from scalars.h. A long text is not copied, so it must live as long as the result.
  template <class T>
  void append(T value) {
    if constexpr (std::is_same_v<T, Int128>) {
      if (storage_ == Storage::int64) return append(static_cast<std::int64_t>(value));
    }
    if (size_ == pause_) [[unlikely]]
      grow();
    static_cast<Stored<T>*>(data_)[size_] = to_slot(value);
    valid_[size_++] = 1;
  }
  void append_text_copy(std::string_view text) {
    append(text.size() <= TextView::longest_inline ? text : arena_->keep(text));
  }
  void append_null();
  /// Appends a value of the same type. `append_cell` shares its texts, and `append_copy` copies them.
  void append_cell(Cell value) { append_any(value, false); }
  void append_copy(Cell value) { append_any(value, true); }

  Builder& elements() { return children_.front(); }
  Builder& field(std::size_t position) { return children_[position]; }
  void close();

  /// Drops the values from `size` on, and whatever was appended to an unclosed list or record.
  void truncate(Index size);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Arena& arena() const { return *arena_; }

  /// A view of the values so far, which later appends leave valid.
  [[nodiscard]] Vector finish() const;

 private:
  void grow();
  void reallocate(Index capacity);
  void append_any(Cell value, bool copy_texts);

  Arena* arena_;
  Storage storage_;
  bool has_nulls_ = false;
  Index size_ = 0;
  Index capacity_ = 0;
  /// The size at which `grow` next runs: when the room is used up, or the deadline is due for a check.
  Index pause_ = 0;
  void* data_ = nullptr;
  std::uint8_t* valid_ = nullptr;
  std::vector<Builder> children_;
};

}  // namespace iskra::inline vector
