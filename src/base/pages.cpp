#include "base/pages.h"

#include <sys/mman.h>

#include <new>

#include "base/interrupt.h"

namespace iskra::inline base {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t page = std::size_t{4} << 10;

std::align_val_t alignment_of(std::size_t size) {
  return std::align_val_t{size >= huge_page ? huge_page : size >= page ? 64 : 16};
}

}  // namespace

char* take_memory(std::size_t size) {
  void* start = ::operator new(size, alignment_of(size));
#if defined(MADV_HUGEPAGE)
  // Tables are read a fifth faster from huge pages, and filled with far fewer faults.
  if (size >= huge_page) madvise(start, size - size % huge_page, MADV_HUGEPAGE);
#endif
  return static_cast<char*>(start);
}

void return_memory(char* start, std::size_t size) noexcept { ::operator delete(start, alignment_of(size)); }

void fault_in(char* start, std::size_t size) {
  if (size <= 8 * huge_page) return;
  InterruptPoller poller;
  for (std::size_t at = 0; at < size; at += page, poller.step(64)) start[at] = 0;
}

}  // namespace iskra::inline base
