#include "base/buffer.h"

#include "base/interrupt.h"
#include "base/pages.h"

namespace iskra::inline base {

Memory::~Memory() {
  if (charged_ != 0) tracker_->refund(charged_);
  return_memory(start_, size_);
}

void Memory::grow_to(std::size_t bytes, std::size_t kept) {
  // Memory that is never touched costs little, and each growth is a copy.
  constexpr std::size_t modest = std::size_t{16} << 20;
  const bool is_modest = size_ < (tracker_ == nullptr ? modest : std::min(modest, tracker_->limit() / 256));
  Memory grown(tracker_);
  const std::size_t needed = bytes;
  bytes = std::max(bytes, is_modest ? 4 * size_ : size_ + size_ / 2);
  if (tracker_ != nullptr) {
    tracker_->charge(bytes);
    grown.charged_ = bytes;
  }
  grown.start_ = take_memory(bytes);
  grown.size_ = bytes;
  fault_in(grown.start_ + kept, needed - kept);
  checked_copy(start_, kept, grown.start_);
  *this = std::move(grown);
}

}  // namespace iskra::inline base
