// Loops that the compiler vectorises, with the instruction set chosen at run time.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

namespace iskra::inline base {

/// Whether the AVX2 forms of the kernels run. Tests clear it to run the plain ones.
extern std::atomic<bool> use_avx2;

#if defined(__x86_64__)
#define ISKRA_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#else
#define ISKRA_AVX2
#endif

/// Stands before a loop whose iterations do not depend on one another through memory.
#if defined(__clang__)
#define ISKRA_INDEPENDENT
#else
#define ISKRA_INDEPENDENT _Pragma("GCC ivdep")
#endif

// Clang refuses to flatten a function that calls one for another instruction set.
#if defined(__clang__)
#define ISKRA_FLATTEN
#else
#define ISKRA_FLATTEN __attribute__((flatten))
#endif

template <class Work>
ISKRA_AVX2 __attribute__((flatten, noinline)) auto run_with_avx2(Work work) {
  return work();
}

/// Runs `work()`, a loop over about `size` values. It should capture by value, so that no store can alias a capture.
template <class Work>
ISKRA_FLATTEN auto vectorized(std::int32_t size, Work work) {
  constexpr std::int32_t worth_a_call = 16;
  if (size >= worth_a_call && use_avx2.load(std::memory_order_relaxed)) return run_with_avx2(Work(work));
  return work();
}

/// Calls `body(i)` for each i below `size`, in no fixed order. A quick loop over just one array names its type as
/// `Input`: memory delivers it half as fast again when four parts of it are read in turns.
template <class Input, class Body>
[[gnu::always_inline]] inline void for_each_index(std::int32_t size, Body body) {
  std::int32_t part = 0;
  if constexpr (!std::is_void_v<Input>) {
    constexpr std::int32_t turn = 256 / sizeof(Input);
    part = size / (4 * turn) * turn;
    for (std::int32_t offset = 0; offset < part; offset += turn) {
      for (std::int32_t first = offset; first < 4 * part; first += part) {
        ISKRA_INDEPENDENT
        for (std::int32_t i = 0; i < turn; ++i) body(first + i);
      }
    }
  }
  ISKRA_INDEPENDENT
  for (std::int32_t i = 4 * part; i < size; ++i) body(i);
}

/// Sets `out[i] = value(i)` for each i below `size`, and returns `out`. `value` must not read `out` elsewhere.
template <class Input = void, class T, class Value>
__attribute__((flatten)) T* tabulate(T* out, std::int32_t size, Value value) {
  // A single row would spend longer in getting ready for the loop than in it.
  if (size == 1) {
    *out = static_cast<T>(value(0));
    return out;
  }
  vectorized(size, [=] { for_each_index<Input>(size, [&](std::int32_t i) { out[i] = static_cast<T>(value(i)); }); });
  return out;
}

}  // namespace iskra::inline base
