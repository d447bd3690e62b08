// What the functions that draw from a seed share.
#pragma once

#include <cstdint>
#include <mutex>

#include "expr/binding.h"

namespace iskra::inline functions {

/// One call's place in its sequence. Threads that share the expression take turns.
template <class Random>
struct Sequence {
  explicit Sequence(std::int64_t seed) : random(seed) {}

  std::mutex mutex;
  Random random;
};

/// Consumes the first argument, a constant seed. Without one, the seed is a fresh one.
std::int64_t take_seed(Binding& binding);

}  // namespace iskra::inline functions
