#pragma once

#include <cstdint>

namespace iskra::inline base {

/// A positive number that divides many others, by a product in place of each slow division.
class Divisor {
 public:
  explicit Divisor(std::int64_t value) : value_(value), reciprocal_(~std::uint64_t{0} / value_) {}

  /// The quotient, rounded toward zero.
  [[nodiscard]] std::int64_t divide(std::int64_t dividend) const {
    const std::uint64_t magnitude = dividend < 0 ? -static_cast<std::uint64_t>(dividend) : dividend;
    // The product falls short by one at most.
    const auto estimate = static_cast<std::uint64_t>(static_cast<__uint128_t>(magnitude) * reciprocal_ >> 64);
    const std::uint64_t quotient = estimate + (magnitude - estimate * value_ >= value_ ? 1 : 0);
    return static_cast<std::int64_t>(dividend < 0 ? -quotient : quotient);
  }

 private:
  std::uint64_t value_;
  std::uint64_t reciprocal_;
};

}  // namespace iskra::inline base
