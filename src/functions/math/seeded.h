// What the functions that draw from a seed share.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "base/random.h"
#include "expr/binding.h"

namespace iskra::inline functions {

/// The source of one call's random numbers. Copies share it.
template <class Random>
class Sequence {
 public:
  explicit Sequence(std::optional<std::int64_t> seed) : seeded_(seed ? std::make_shared<Seeded>(*seed) : nullptr) {}

  /// Gives `work(generator)`. Threads that share a seeded sequence take turns.
  template <class Work>
  auto draw(Work work) const {
    if (!seeded_) return work(unseeded());
    const std::scoped_lock lock(seeded_->mutex);
    return work(seeded_->random);
  }

 private:
  struct Seeded {
    explicit Seeded(std::int64_t seed) : random(seed) {}

    std::mutex mutex;
    Random random;
  };

  /// A forked process starts with a copy of its parent's generator, and must not repeat its numbers.
  static Random& unseeded() {
    thread_local std::optional<Random> random;
    thread_local std::uint64_t seeded_after = 0;
    if (const std::uint64_t forks = fork_count(); !random || forks != seeded_after) {
      random.emplace(fresh_seed());
      seeded_after = forks;
    }
    return *random;
  }

  std::shared_ptr<Seeded> seeded_;
};

/// Consumes the first argument, a constant seed, if there is one.
std::optional<std::int64_t> take_seed(Binding& binding);

}  // namespace iskra::inline functions
