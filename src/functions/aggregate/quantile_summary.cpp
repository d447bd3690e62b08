#include "functions/aggregate/quantile_summary.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/interrupt.h"

namespace iskra::inline functions {

void QuantileSummary::add(std::span<double> numbers) {
  constexpr std::size_t most_samples = 10'000;
  while (!numbers.empty()) {
    check_interrupt();
    const std::span block = numbers.first(std::min(block_size, numbers.size()));
    numbers = numbers.subspan(block.size());
    insert(block);
    is_compressed_ = samples_.size() >= most_samples;
    if (is_compressed_) compress();
  }
}

void QuantileSummary::insert(std::span<double> block) {
  std::sort(block.begin(), std::partition(block.begin(), block.end(), [](double x) { return !std::isnan(x); }));
  std::vector<Sample> merged;
  merged.reserve(samples_.size() + block.size());
  auto old = samples_.begin();
  for (const double& number : block) {
    while (old != samples_.end() && old->value <= number) merged.push_back(*old++);
    const bool is_extreme = merged.empty() || (old == samples_.end() && &number == &block.back());
    const auto doubt = static_cast<std::int64_t>(2 * error_ * static_cast<double>(++count_));
    merged.push_back({number, 1, is_extreme ? 0 : doubt});
  }
  merged.insert(merged.end(), old, samples_.end());
  samples_ = std::move(merged);
}

/// From the greatest down, a sample takes in those below it while its ranks stay within the error. The least stays.
void QuantileSummary::compress() {
  const double widest = 2 * error_ * static_cast<double>(count_);
  std::vector<Sample> kept;
  for (std::size_t i = samples_.size(); i-- > 0;) {
    const Sample& sample = samples_[i];
    if (i > 0 && !kept.empty() && static_cast<double>(sample.gap + kept.back().gap + kept.back().doubt) < widest) {
      kept.back().gap += sample.gap;
    } else {
      kept.push_back(sample);
    }
  }
  samples_.assign(kept.rbegin(), kept.rend());
}

double QuantileSummary::quantile(double share) {
  if (!std::exchange(is_compressed_, true)) compress();
  if (share <= error_) return samples_.front().value;
  if (share >= 1 - error_) return samples_.back().value;
  std::int64_t slack = 0;
  for (const Sample& sample : samples_) slack = std::max(slack, (sample.gap + sample.doubt) / 2);
  const auto wanted = static_cast<std::int64_t>(std::ceil(share * static_cast<double>(count_)));
  std::int64_t least_rank = 0;
  for (const Sample& sample : samples_) {
    least_rank += sample.gap;
    if (least_rank + sample.doubt - slack <= wanted && wanted <= least_rank + slack) return sample.value;
  }
  return samples_.back().value;
}

}  // namespace iskra::inline functions
