// Fails the Nth allocation, for each N. This is a program of its own, since it replaces operator new.
#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include <cstdlib>
#include <new>
#include <string>

namespace {

/// The allocations that succeed before one fails; none fails while it is negative.
thread_local long allocations_left = -1;

void* allocate(std::size_t size, std::size_t alignment) {
  void* memory = nullptr;
  if (allocations_left-- == 0 || posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

// NOLINTBEGIN(cppcoreguidelines-no-malloc, misc-new-delete-overloads)
void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
// NOLINTEND(cppcoreguidelines-no-malloc, misc-new-delete-overloads)

namespace iskra {
namespace {

class FailedAllocation : public ::testing::TestWithParam<const char*> {};

TEST_P(FailedAllocation, LeavesTheContextWorking) {
  Context context;
  context.sql("CREATE TABLE t AS SELECT id, sequence(id, 4) AS a, 'w' || id % 2 AS s FROM range(4)");
  const std::string expected = context.sql(GetParam()).to_string();
  int failures = 0;
  for (long n = 0;; ++n) {
    allocations_left = n;
    try {
      static_cast<void>(context.sql(GetParam()));
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    const bool reached = allocations_left < 0;
    allocations_left = -1;
    if (!reached) break;
    ASSERT_EQ(context.sql(GetParam()).to_string(), expected) << "after allocation " << n << " failed";
  }
  EXPECT_GT(failures, 0);
}

INSTANTIATE_TEST_SUITE_P(
    Statements, FailedAllocation,
    ::testing::Values(
        "SELECT filter(transform(a, (x, i) -> struct(i AS idx, x AS val)), e -> e.val = array_max(a)) FROM t",
        "SELECT aggregate(a, '', (text, x) -> text || x), array_sort(a, (l, r) -> int(r % 3 - l % 3)) FROM t",
        "SELECT s, collect_list(id), sum(id) FROM t GROUP BY s ORDER BY s",
        "SELECT x, rank() OVER (PARTITION BY s ORDER BY x) FROM t LATERAL VIEW explode(a) AS x ORDER BY 1, 2",
        "SELECT regexp_replace(s, '[0-9]', '#'), from_json(to_json(struct(a)), 'a ARRAY<INT>') FROM t",
        "CREATE OR REPLACE TEMP VIEW v AS SELECT map(s, date_format(date_add('2024-01-01', int(id)), 'd MMM')) FROM t; "
        "TABLE v"));

}  // namespace
}  // namespace iskra
