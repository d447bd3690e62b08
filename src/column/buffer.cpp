#include "column/buffer.h"

#include <cstdlib>
#include <new>

namespace iskra {

Memory::~Memory() {
  if (budget_ != nullptr && size_ != 0) budget_->refund(size_);
  std::free(start_);
}

void Memory::grow_to(std::size_t bytes) {
  bytes = std::max(bytes, size_ + size_ / 2);
  if (budget_ != nullptr) budget_->charge(bytes - size_);
  // realloc moves a large block by its pages, without copying it.
  void* grown = std::realloc(start_, bytes);
  if (grown == nullptr) {
    if (budget_ != nullptr) budget_->refund(bytes - size_);
    throw std::bad_alloc();
  }
  start_ = grown;
  size_ = bytes;
}

}  // namespace iskra
