// Greenwald and Khanna's summary of a stream of numbers, with the sizes that Spark gives it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace iskra::inline functions {

class QuantileSummary {
 public:
  /// Summarises at least one number, in this order, and leaves them in another. A rank is off by at most the count
  /// times `error`.
  QuantileSummary(std::span<double> numbers, double error);

  [[nodiscard]] double quantile(double share) const;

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
  std::vector<Sample> samples_;
};

}  // namespace iskra::inline functions
