#include "base/arena.h"

#include <algorithm>
#include <utility>

#include "base/pages.h"

namespace iskra::inline base {
namespace {

constexpr std::size_t large_block = std::size_t{4} << 20;
constexpr std::size_t retained = std::size_t{16} << 20;

}  // namespace

Arena::~Arena() {
  if (charged_ != 0) tracker_->refund(charged_);
  for (const Block& block : blocks_) return_memory(block.start, block.size);
}

void Arena::leave_budget() noexcept {
  if (charged_ != 0) tracker_->refund(std::exchange(charged_, 0));
  tracker_ = nullptr;
}

void Arena::reset_blocks() noexcept {
  if (charged_ != 0) tracker_->refund(std::exchange(charged_, 0));
  if (opened_ > small_block) {
    std::size_t kept = 0;
    std::erase_if(blocks_, [&kept](const Block& block) {
      if (kept + block.size > retained) {
        return_memory(block.start, block.size);
        return true;
      }
      kept += block.size;
      return false;
    });
  }
  const bool reopens = !blocks_.empty() && blocks_.front().size == small_block;
  open_blocks_ = reopens ? 1 : 0;
  opened_ = reopens ? small_block : 0;
  next_ = reopens ? blocks_.front().start : &nowhere;
  end_ = next_ + opened_;
}

void Arena::reserve(std::size_t bytes) {
  if (bytes > static_cast<std::size_t>(end_ - next_)) open(bytes, bytes);
}

void Arena::grow(std::size_t bytes) {
  // What a block leaves unused counts too, so blocks stay a small part of the budget.
  const std::size_t largest = tracker_ == nullptr ? large_block : std::min(large_block, tracker_->limit() / 64);
  open(bytes, std::max({bytes, small_block, std::min(2 * opened_, largest)}));
  fault_in(next_, bytes);
}

void Arena::open(std::size_t bytes, std::size_t size_if_new) {
  const auto spares = blocks_.begin() + static_cast<std::ptrdiff_t>(open_blocks_);
  const auto spare = std::find_if(spares, blocks_.end(), [bytes](const Block& block) { return block.size >= bytes; });
  const auto position = static_cast<std::size_t>(spare - blocks_.begin());
  const std::size_t size = spare == blocks_.end() ? size_if_new : spare->size;
  if (tracker_ != nullptr && (open_blocks_ > 0 || size != small_block)) {
    tracker_->charge(size);
    charged_ += size;
  }
  if (position == blocks_.size()) {
    if (blocks_.size() == blocks_.capacity()) blocks_.reserve(2 * blocks_.size() + 1);
    blocks_.push_back({take_memory(size), size});
  }
  std::swap(blocks_[position], blocks_[open_blocks_]);
  opened_ = used() + size;
  next_ = blocks_[open_blocks_++].start;
  end_ = next_ + size;
}

Scratch::Scratch(Arena& lender)
    : lender_(lender), arena_(lender.spare_ ? std::move(lender.spare_) : std::make_unique<Arena>()) {
  lender.spare_ = std::move(arena_->next_spare_);
  arena_->tracker_ = lender.tracker_;
}

Scratch::~Scratch() {
  arena_->reset(nullptr);
  arena_->next_spare_ = std::move(lender_.spare_);
  lender_.spare_ = std::move(arena_);
}

}  // namespace iskra::inline base
