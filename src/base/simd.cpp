#include "base/simd.h"

namespace iskra::inline base {
namespace {

bool has_avx2() noexcept {
#if defined(__x86_64__)
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

}  // namespace

std::atomic<bool> use_avx2 = has_avx2();

}  // namespace iskra::inline base
