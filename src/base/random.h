// Spark's random sequences.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace iskra::inline base {

/// The generator behind `rand`, `randn`, `uniform` and `randstr`: an xorshift under java.util.Random's methods.
class XorShiftRandom {
 public:
  explicit XorShiftRandom(std::int64_t seed);

  std::int32_t next_int() { return static_cast<std::int32_t>(next_bits(32)); }
  /// From 0 up to, but without, `bound` or 1.
  std::int32_t next_int(std::int32_t bound);
  double next_double() {
    const std::uint64_t high = next_bits(26);
    return static_cast<double>((high << 27) + next_bits(27)) * 0x1p-53;
  }
  double next_gaussian();

 private:
  std::uint64_t next_bits(int count) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return state_ & ((std::uint64_t{1} << count) - 1);
  }

  std::uint64_t state_;
  std::optional<double> spare_gaussian_;
};

/// The generator behind `shuffle` and `uuid`: the Mersenne Twister as Apache Commons Math seeds and draws it.
class MersenneTwister {
 public:
  explicit MersenneTwister(std::int64_t seed);

  std::int32_t next_int(std::int32_t bound);
  std::uint64_t next_long();

 private:
  std::uint32_t next();

  std::array<std::uint32_t, 624> state_{};
  std::size_t position_ = state_.size();
};

/// For a call without a seed.
std::int64_t fresh_seed();

/// A number that is greater in a forked process than it was in its parent.
std::uint64_t fork_count();

}  // namespace iskra::inline base
