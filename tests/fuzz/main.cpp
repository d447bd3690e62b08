// The libFuzzer entrance. ISKRA_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("ISKRA_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  iskra::testing::fuzz(target != nullptr ? target : "sql", {reinterpret_cast<const char*>(data), size});
  return 0;
}
