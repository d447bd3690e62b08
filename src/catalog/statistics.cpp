#include "catalog/statistics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "catalog/table.h"
#include "vector/compare.h"
#include "vector/gather.h"

namespace iskra::inline catalog {
namespace {

/// Counts with a HyperLogLog sketch.
double count_distinct(const StoredTable& table, Index column) {
  constexpr int bits = 10;
  constexpr Index batch_rows = 4096;
  std::array<std::uint8_t, 1 << bits> ranks = {};
  Arena arena;
  for (const Batch& chunk : table.chunks) {
    for (Index first = 0; first < chunk.rows; first += batch_rows) {
      check_interrupt();
      arena.reset();
      const Index rows = std::min(batch_rows, chunk.rows - first);
      const std::uint64_t* hashes = hash_rows(arena, expand(arena, slice(arena, chunk.columns[column], first, rows)));
      for (Index row = 0; row < rows; ++row) {
        const std::uint64_t hash = mix_hash(hashes[row], 0);
        std::uint8_t& rank = ranks[hash >> (64 - bits)];
        rank = std::max<std::uint8_t>(rank, std::countr_zero(hash) + 1);
      }
    }
  }
  constexpr double size = ranks.size();
  double harmonic = 0;
  for (const std::uint8_t rank : ranks) harmonic += std::ldexp(1.0, -rank);
  const double estimate = 0.72 * size * size / harmonic;
  const auto empty = static_cast<double>(std::ranges::count(ranks, 0));
  return estimate < 2.5 * size && empty > 0 ? size * std::log(size / empty) : estimate;
}

Batch take_sample(const StoredTable& table, Index column) {
  constexpr std::uint64_t most_rows = 2048;
  const auto total = static_cast<std::uint64_t>(table.estimated_rows());
  const std::uint64_t count = std::min(total, most_rows);
  // One row from each stretch, at a place that no period in the data can match.
  const auto place = [&](std::uint64_t i) { return i * total / count + mix_hash(mix_hash(i, 0), 0) % (total / count); };
  Arena arena;
  std::vector<Vector> pieces;
  std::uint64_t taken = 0;
  std::uint64_t first = 0;
  for (const Batch& chunk : table.chunks) {
    std::vector<Index> rows;
    for (; taken < count && place(taken) < first + chunk.rows; ++taken)
      rows.push_back(static_cast<Index>(place(taken) - first));
    if (!rows.empty()) pieces.push_back(expand(arena, gather(arena, chunk.columns[column], rows)));
    first += chunk.rows;
  }
  return owned_copy({{concatenate(arena, pieces)}, static_cast<Index>(count)});
}

}  // namespace

double TableStatistics::distinct(const StoredTable& table, Index column) {
  const std::lock_guard lock(mutex_);
  if (!distinct_.contains(column)) {
    distinct_[column] = std::max(1.0, std::min(count_distinct(table, column), table.estimated_rows()));
  }
  return distinct_[column];
}

const Vector& TableStatistics::sample(const StoredTable& table, Index column) {
  const std::lock_guard lock(mutex_);
  if (!samples_.contains(column)) samples_[column] = take_sample(table, column);
  return samples_[column].columns.front();
}

}  // namespace iskra::inline catalog
