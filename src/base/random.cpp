#include "base/random.h"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <utility>

namespace iskra::inline base {
namespace {

/// MurmurHash3 of the value's eight bytes, the highest first.
std::uint32_t murmur3(std::int64_t value, std::uint32_t hash) {
  const std::uint64_t bytes = std::byteswap(static_cast<std::uint64_t>(value));
  for (const auto word : {static_cast<std::uint32_t>(bytes), static_cast<std::uint32_t>(bytes >> 32)}) {
    hash = std::rotl(hash ^ (std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593), 13) * 5 + 0xE6546B64;
  }
  hash ^= sizeof value;
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6B;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35;
  return hash ^ (hash >> 16);
}

/// Java's unbiased draw from a source of 31 bits.
template <class Draw>
std::int32_t draw_below(std::int32_t bound, Draw draw) {
  if (std::has_single_bit(static_cast<std::uint32_t>(bound))) return static_cast<std::int32_t>((bound * draw()) >> 31);
  while (true) {
    const std::int64_t bits = draw();
    const std::int64_t value = bits % bound;
    if (bits - value + bound - 1 <= std::numeric_limits<std::int32_t>::max()) return static_cast<std::int32_t>(value);
  }
}

}  // namespace

XorShiftRandom::XorShiftRandom(std::int64_t seed) {
  constexpr std::uint32_t scala_array_seed = 0x3C074A61;
  const std::uint32_t low = murmur3(seed, scala_array_seed);
  state_ = std::uint64_t{murmur3(seed, low)} << 32 | low;
}

std::int32_t XorShiftRandom::next_int(std::int32_t bound) {
  return draw_below(bound, [this] { return static_cast<std::int64_t>(next_bits(31)); });
}

// The polar method, which gives two values at a time.
double XorShiftRandom::next_gaussian() {
  if (const auto spare = std::exchange(spare_gaussian_, std::nullopt)) return *spare;
  while (true) {
    const double x = 2 * next_double() - 1;
    const double y = 2 * next_double() - 1;
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double factor = std::sqrt(-2 * std::log(square) / square);
    spare_gaussian_ = y * factor;
    return x * factor;
  }
}

// The standard library has the generator, but not its authors' seeding from an array of keys.
MersenneTwister::MersenneTwister(std::int64_t seed) {
  const std::array keys = {static_cast<std::uint32_t>(seed >> 32), static_cast<std::uint32_t>(seed)};
  const auto size = static_cast<std::uint32_t>(state_.size());
  const auto spread = [this](std::uint32_t i) { return state_[i - 1] ^ (state_[i - 1] >> 30); };
  state_[0] = 19'650'218;
  for (std::uint32_t i = 1; i < size; ++i) state_[i] = 1'812'433'253 * spread(i) + i;
  for (std::uint32_t step = 0; step < 2 * size - 1; ++step) {
    const std::uint32_t i = step % (size - 1) + 1;
    state_[i] = step < size ? (state_[i] ^ (spread(i) * 1'664'525)) + keys[step % 2] + step % 2
                            : (state_[i] ^ (spread(i) * 1'566'083'941)) - i;
    if (i == size - 1) state_[0] = state_[i];
  }
  state_[0] = 0x80000000;
}

std::uint32_t MersenneTwister::next() {
  const std::size_t at = position_ % state_.size();
  position_ = at + 1;
  const std::uint32_t joined = (state_[at] & 0x80000000) | (state_[position_ % state_.size()] & 0x7FFFFFFF);
  std::uint32_t bits = state_[(at + 397) % state_.size()] ^ (joined >> 1) ^ ((joined & 1) * 0x9908B0DF);
  state_[at] = bits;
  bits ^= bits >> 11;
  bits ^= (bits << 7) & 0x9D2C5680;
  bits ^= (bits << 15) & 0xEFC60000;
  return bits ^ (bits >> 18);
}

std::int32_t MersenneTwister::next_int(std::int32_t bound) {
  return draw_below(bound, [this] { return std::int64_t{next() >> 1}; });
}

std::uint64_t MersenneTwister::next_long() {
  const std::uint64_t high = next();
  return high << 32 | next();
}

std::uint64_t fork_count() {
  static std::uint64_t count = 0;  // written only in a new process, while it has one thread
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count;
}

std::int64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::int64_t>()(device);
}

}  // namespace iskra::inline base
