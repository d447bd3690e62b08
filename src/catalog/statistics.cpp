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
double count_distinct(std::span<const Batch> chunks, Index column) {
  constexpr int bits = 10;
  constexpr Index batch_rows = 4096;
  std::array<std::uint8_t, 1 << bits> ranks = {};
  Arena arena;
  for (const Batch& chunk : chunks) {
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

constexpr std::uint64_t sample_rows = 2048;

Batch first_rows(const StoredTable& table, Index column, QueryContext& context) {
  Arena arena;
  const Splits splits = table.file->splits({{{column}}}, context);
  const std::optional<Batch> batch = splits.empty() ? std::nullopt : splits.front()();
  if (!batch) return {{Vector()}};
  const Index rows = std::min<Index>(batch->rows, sample_rows);
  return owned_copy({{expand(arena, slice(arena, batch->columns.front(), 0, rows))}, rows});
}

Batch take_sample(const StoredTable& table, Index column) {
  const auto total = static_cast<std::uint64_t>(table.estimated_rows());
  const std::uint64_t count = std::min(total, sample_rows);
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

double TableStatistics::distinct(const StoredTable& table, Index column, QueryContext& context) {
  const std::lock_guard lock(mutex_);
  if (distinct_.contains(column)) return distinct_[column];
  std::optional<double> count = table.file ? table.file->most_values(column) : count_distinct(table.chunks, column);
  if (!count) {
    // Where most of a sample's values repeat, it has shown about all of them.
    const Vector& values = sample(table, column, context);
    const double seen = count_distinct(std::array{Batch{{values}, values.size}}, 0);
    count = 2 * seen < values.size ? seen : table.estimated_rows();
  }
  return distinct_[column] = std::max(1.0, std::min(*count, table.estimated_rows()));
}

const Vector& TableStatistics::sample(const StoredTable& table, Index column, QueryContext& context) {
  const std::lock_guard lock(mutex_);
  if (!samples_.contains(column))
    samples_.emplace(column, table.file ? first_rows(table, column, context) : take_sample(table, column));
  return samples_[column].columns.front();
}

}  // namespace iskra::inline catalog
