#include "column/buffer.h"

#include "column/pages.h"
#include "types/deadline.h"

namespace iskra {

Memory::~Memory() {
  if (charged_ != 0) budget_->refund(charged_);
  return_memory(start_, size_);
}

void Memory::grow_to(std::size_t bytes, std::size_t kept) {
  // Memory that is never touched costs little, and each growth is a copy.
  constexpr std::size_t modest = std::size_t{16} << 20;
  const bool is_modest = size_ < (budget_ == nullptr ? modest : std::min(modest, budget_->limit() / 256));
  Memory grown(budget_);
  const std::size_t needed = bytes;
  bytes = std::max(bytes, is_modest ? 4 * size_ : size_ + size_ / 2);
  if (budget_ != nullptr) {
    budget_->charge(bytes);
    grown.charged_ = bytes;
  }
  grown.start_ = take_memory(bytes);
  grown.size_ = bytes;
  fault_in(grown.start_ + kept, needed - kept);
  checked_copy(start_, kept, grown.start_);
  *this = std::move(grown);
}

}  // namespace iskra
