#include "vector/builder.h"

#include <algorithm>

#include "base/interrupt.h"

namespace iskra::inline vector {

Builder::Builder(Arena& arena, const Type& type, Index capacity) : arena_(&arena), storage_(storage_of(type)) {
  children_.reserve(type.fields().size());
  for (const Field& field : type.fields()) children_.emplace_back(arena, field.type, capacity);
  reallocate(capacity);
}

void Builder::grow() {
  if (size_ > Index{steps_between_checks}) check_interrupt();
  if (size_ == capacity_) reallocate(checked_count(std::max<std::int64_t>(4, 2 * std::int64_t{capacity_})));
  pause_ = size_ + std::min(capacity_ - size_, Index{steps_between_checks});
}

void Builder::reallocate(Index capacity) {
  const auto move = [this](const void* old, std::size_t width, std::size_t used, std::size_t room) {
    auto* moved = arena_->allocate<std::uint8_t>(width * room);
    if (old != nullptr) checked_copy(old, width * used, moved);
    return moved;
  };
  valid_ = move(valid_, 1, size_, capacity);
  if (storage_ == Storage::list) {
    data_ = move(data_, sizeof(Index), size_ + 1, capacity + 1);
    *static_cast<Index*>(data_) = 0;
  } else if (storage_ != Storage::record) {
    data_ = move(data_, width_of(storage_), size_, capacity);
  }
  capacity_ = capacity;
  pause_ = std::min(capacity, Index{steps_between_checks});
}

void Builder::close() {
  if (size_ == pause_) grow();
  if (storage_ == Storage::list) static_cast<Index*>(data_)[size_ + 1] = elements().size();
  valid_[size_++] = 1;
}

void Builder::append_null() {
  if (is_flat(storage_)) {
    with_flat_type(storage_, [this](auto value) { append(value); });
  } else {
    if (storage_ == Storage::record) std::ranges::for_each(children_, &Builder::append_null);
    close();
  }
  valid_[size_ - 1] = 0;
  has_nulls_ = true;
}

void Builder::append_any(Cell value, bool copy_texts) {
  if (value.is_null()) {
    append_null();
  } else if (storage_ == Storage::list) {
    for (Index i = 0; i < value.length(); ++i) elements().append_any(value.element(i), copy_texts);
    close();
  } else if (storage_ == Storage::record) {
    for (std::size_t i = 0; i < children_.size(); ++i) children_[i].append_any(value.field(i), copy_texts);
    close();
  } else if (storage_ == Storage::text && copy_texts) {
    append_text_copy(value.as<std::string_view>());
  } else {
    with_flat_type(storage_, [&]<class T>(T) { append(value.as<T>()); });
  }
}

void Builder::truncate(Index size) {
  size_ = std::min(size_, size);
  for (Builder& child : children_)
    child.truncate(storage_ == Storage::list ? static_cast<Index*>(data_)[size_] : size_);
}

Vector Builder::finish() const {
  auto* children = arena_->allocate<Vector>(children_.size());
  std::ranges::transform(children_, children, &Builder::finish);
  return {.data = data_,
          .valid = has_nulls_ ? valid_ : nullptr,
          .ends = storage_ == Storage::list ? static_cast<const Index*>(data_) + 1 : nullptr,
          .children = children,
          .size = size_,
          .child_count = static_cast<std::uint16_t>(children_.size()),
          .storage = storage_};
}

}  // namespace iskra::inline vector
