// Greenwald and Khanna's summary of a stream of numbers, with the sizes that Spark gives it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace iskra::inline functions {

class QuantileSummary {
 public:
  /// Numbers are taken in blocks of this size, and only the last block may be smaller.
  static constexpr std::size_t block_size = 50'000;

  /// A rank is off by at most the count times `error`.
  explicit QuantileSummary(double error) : error_(error) {}

  /// Takes the numbers in this order, and leaves them in another.
  void add(std::span<double> numbers);
  /// It has at least one number, and takes no more afterwards.
  [[nodiscard]] double quantile(double share);

 private:
  /// Its least rank is the sum of the gaps up to it, and its greatest is `doubt` more.
  struct Sample {
    double value;
    std::int64_t gap;
    std::int64_t doubt;
  };

  void insert(std::span<double> block);
  void compress();

  double error_;
  std::int64_t count_ = 0;
  bool is_compressed_ = true;
  std::vector<Sample> samples_;
};

}  // namespace iskra::inline functions
